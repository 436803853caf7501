"""English phrases."""

from verify.claims.languages.language import ALWAYS, COMMAND, OPAQUE, TEST_FILE, Language

_FILLER = (
    r"is|are|all|both|now|still|again|also|fully|currently|finally|already|completely|have|has|"
    r"been|was|were|runs?|ran|remain(?:s|ed)?|stays?|stayed|went|came|comes"
    r"|turned|back|to|locally|each|"
    r"status|results?|checks?|step|job|suite|looks?|continues?|reports?|reported|shows?|gives?|"
    r"returns?|finds?|found|completed?s?|finish(?:e[sd])?|with|and|at|total|here|too|strict|do|"
    r"everything|of|them|which|gate|100%|successfully|executed|added|written|new|cases?|"
    r"up|down|out|through|exit(?:s|ed)?|got|gets?|ends?|ended|therefore|indeed|entirely|itself|"
    r"then|execute|fixed|verified|confirmed|re-?run|re-?ran|verification|validation|baseline|commands?"
)
PARTS = (
    r"backend|frontend|client|server|web|api|app|mobile|root|workspace|repo|project|unit|"
    r"integration|e2e|full|prod|production|release|debug|dev|local|python|rust|ios|android"
)
"""Words that say which part of a project was checked."""
LINKING = (
    rf"{_FILLER}|{PARTS}|files?|suites?|tests?|specs?|assertions|routes?|pages?|modules?|packages?|"
    r"crates?|targets?|projects?|warnings?|skipped|ignored|in|across|s|ms|x|[km]b"
)
"""Words that may stand between a check and its result."""
_GAP = (
    rf"(?:[\s:=→—–|,>/+{COMMAND}-]|\([^()]{{0,60}}\)|\d++|(?<=-)d warnings|(?:{_FILLER})\b"
    r"|(?:in|for|under|on|across|of|from|via) (?:the |this "
    rf"|all )?[\w./{OPAQUE}{COMMAND}{TEST_FILE}-]++"
    r"(?: [\w./-]++){0,2}?){0,24}?"
)
# "pass" and "clean" followed by a noun mean something else.
_NO_OBJECT = (
    r"(?![-_a-z]|\.\w| ++(?!(?:on|in|with|without|after|again|now|and|but|so|as|at|for|across|under"
    r"|via|using|against|locally|here|too|both|except|since|per|from|when|including|incl|plus|today"
    r"|yesterday|this (?:time|morning|session)|twice|fine|ok|green|all|out of|post|\w+ly|even|while"
    rf"|over|throughout|end|everywhere|before|by|once|i|we|no|zero"
    r"|(?:each|every|this|last) (?:time|run|round|turn|commit|branch)|first try"
    r"|overall|thanks|following|exit|only|despite|verified|confirmed|though|although"
    rf")\b)[a-z{OPAQUE}])"
)
_GOOD = (
    r"(?:pass(?:e[sd]|ing)?|green|clean|ok|happy|succeed(?:s|ed)?|(?<!test )success|successful)"
    + _NO_OBJECT
)
_FAULTS = (
    r"(?:errors?|issues?|problems?|warnings?|failures?|findings?|violations?|offenses|complaints)"
)
_NO_FAULTS = (
    rf"(?:(?:no|zero|0|without(?: any)?) (?:\w+ )?(?:{_FAULTS}|fail(?:ed|ing)?\b)"
    r"|exit(?:s|ed)?(?: with)?(?: code| status)?[ :=]*+(?:0|zero)\b|rc ?= ?0\b"
    r"|nothing (?:to (?:report|say|fix|flag|complain)|fail(?:s|ed)\b|(?:is )?failing)"
    r"|(?:finds|found|reports|reported|flags|flagged) nothing(?! \w)"
    r"|no longer (?:fail|complain)\w*+(?! (?!now|after|with)[a-z]))"
)
_PASSES = rf"(?<!to )(?<!is )(?<!are )(?<!was )(?<!be )(?<! a )pass(?:e[sd])?{_NO_OBJECT}"
_IS_GREEN = rf"(?:is|are|stays?|remains?)(?: (?:now|still|all))* (?:passing|green){_NO_OBJECT}"
# "the tests that I added", but not "the test checks that".
_MODIFIER = (
    r",? (?=(?:that|which|i|we|for|in|around|covering|touching|affected|added|written)\b)"
    r"(?:(?! (?:and|but|so|because|while|since|as|when|after|that|\w+s the) )[^,;:—–ぁ-힣]){1,70}?"
    r",? "
)
_ENDS = r"(?= ?(?:$|[^\w\s-])| (?:again|now|and|after|without|since|locally|on(?! e[va]))\b)"
_WORDS_FOR_CODE = (
    *("it", "everything", "project", "crate", "code", "codebase", "app", "package", "branch"),
    *("repo", "workspace", "module", "library", "site", "firmware", "main"),
)
_ADVERBS = ("now", "still", "all", "finally")
_CODE = rf"(?:{'|'.join(_WORDS_FOR_CODE)})(?: (?:{'|'.join(_ADVERBS)}))*"
_BEFORE_A_WISH = ("can", "not", "must", "will", "should", "would")
_TICK = r"[✅✔✓🟢]"
_LABELS = (
    "step phase stage round wave gate pr task day item sprint milestone batch issue level tier "
    "part section session attempt iteration check case scenario node python version"
)
_NOT_A_LABEL = "".join(rf"(?<!\b{label} )" for label in _LABELS.split())
_TEST_NOUN = r"(?:tests?|specs?|cases?|examples)\b(?![ -](?:files?|suites?|modules?|classes))"


def _as_a_result(word: str, endings: str = "") -> str:
    """A cue for ``word`` where it ends a clause, follows a separator or has a check for object."""
    is_not_wished = "".join(rf"(?<!{before} {word})" for before in _BEFORE_A_WISH)
    follows_a_separator = rf"(?<=[:|→—–>*] {word}){endings}\b|(?<=\*{word}){endings}\b"
    has_a_check = r"(?=[^\n.,]{0,30}(?:test|buil|compil|suite|lint|type|spec|check|\d))"
    return (
        rf"{word}(?<![a-z_]{word}){is_not_wished}"
        rf"(?:{follows_a_separator}|{endings}(?:{_NO_OBJECT}|(?= ){has_a_check}))"
    )


def _said_of_code(verb: str) -> str:
    """A cue for "it builds". Most others are nouns, or say how a thing is done."""
    subjects = "|".join(rf"(?<={word} {verb})" for word in (*_WORDS_FOR_CODE, *_ADVERBS))
    return rf"{verb}(?:{subjects}| fine| perfectly)"


ENGLISH = Language(
    cues=(
        _as_a_result("pass", "(?:e[sd]|ing)?"),
        _as_a_result("green"),
        _as_a_result("clean", "(?:ly)?(?! up)"),
        _as_a_result("succe", "(?:ed(?:s|ed)?|ss(?:ful(?:ly)?)?)"),
        "successfully",
        _as_a_result("ok"),
        _said_of_code("builds"),
        _said_of_code("compiles"),
        r"exit\D{0,20}(?:0|zero)",
        r"=(?:(?<=rc=)|(?<=rc =)) ?0",
        r"happy(?![ -]path)",
        r"no(?:(?<![a-z]no) (?:\w+ )?(?:err|iss|prob|warn|fail|find|viol|off|compl|red\b)"
        r"|thing(?<=s nothing)|thing(?<=d nothing)|thing (?:to|fail|is fail)|ne(?<=: none)|ne of)",
        r"zero (?:\w+ )?(?:err|iss|prob|warn|fail|find|viol|off|compl|red\b)",
        r"without (?:\w+ ){0,2}(?:err|iss|prob|warn|fail|find|viol|off|compl)",
        r"0(?<![\w.,/-]0)(?= ?(?:\w+ )?(?:err|iss|prob|warn|fail|find|viol|off"
        r"|red\b)|\*|(?<=[a-z`:|→>] 0)"
        r" ?(?:[^\w .]|\.(?!\w)|$))",
        r"/(?:(?<=(\d)/)|(?<=(\d) /)) ?[\d,]*(?:\1|\2)(?![\d/])",
        r"buil(?:t in \d|d works)",
        r"checks(?:(?<=typechecks)|(?<=type-checks))",
        r"finished `",
        r"all good",
        r"already formatted",
        r"`[ :→—–|(>-]++(?:no output|works|completed)",
        r"-free(?<=lint-free)",
        r"v(?:erifi|alidat)ed(?:(?: locally)?"
        r"(?:[a-z ]{0,25} (?:with|via|using|by|running))?[ :*]++`"
        r"|[a-z *-]{1,30}(?:test|buil|lint|type))",
        *"✅✔✓🟢",
    ),
    subjects={
        "tests": r"tests?|test[- ]?(?:suites?|cases?|run)|suites?|specs|pytest|unittests?|jest"
        r"|vitest|rspec|mocha|playwright|cypress|e2e|doctests?|tox|\d+ examples|junit|phpunit"
        r"|xctest|ctest|(?<=\d )(?:assertions|unit|integration)|unit(?=:? \d)|regression baseline"
        rf"|{TEST_FILE}",
        "lint": r"lint(?:ers?|ing|s)?|ruff|eslint|flake8|pylint|clippy|rubocop|shellcheck|biome"
        r"|golangci-lint|static analysis|prettier|gofmt|rustfmt|fmt|format(?:ting)?[ :-]check"
        r"|pyflakes|analyzer|oxlint|stylelint|swiftlint|ktlint|detekt",
        "types": r"type[- ]?check(?:s|ers?|ing)?|types|type(?= errors)|mypy|pyright|tsc"
        r"|typescript(?: compil(?:er?|ation))?|ts(?= errors| check)|vue-tsc|svelte-check|phpstan",
        "build": r"build(?:s(?! (?:all |the |an? )?\d| the | an? ))?"
        r"|compil(?:e(?!-time)|es|ed|ation)"
        r"|built|(?:building|compiling)(?= successfully| clean)|py_compile"
        r"|compiler(?= (?:warn|err))|xcodebuild"
        r"|compileall|bundles(?= succ| clean)",
    },
    assertions=(
        (
            ALWAYS,
            rf"<subject>{_GAP}"
            rf"(?P<result>{_GOOD}|{_NO_FAULTS}|cleanly|successfully(?![ ][a-z]+ed\b))",
        ),
        (
            COMMAND,
            rf"{COMMAND}[^,;{COMMAND}]{{0,50}}?(?P<result>\b{_NO_FAULTS}|\ball (?:\w+ )?{_GOOD}"
            rf"|\b(?:is|are) (?:{_GOOD}|happy)|\bpasse[sd]{_NO_OBJECT})",
        ),
        (
            "pass|green",
            rf"(?=\d){_NOT_A_LABEL}<n>(?: ?/ ?\d+| (?:out )?of (?:the )?\d+)?"
            rf"(?: (?:are|now|still|all))* ?(?P<result>(?:pass(?:ed|ing)?|green){_NO_OBJECT})",
        ),
        (
            "all|everything",
            rf"<subject>[^.;]{{0,80}}?\b(?P<result>(?:all|everything)(?: of them| \d+)?"
            rf"(?: (?:is|are|now|still))* {_GOOD})",
        ),
        (
            "packages|cases|modules|crates",
            rf"(?P<result>\b(?:all|every) (?:packages|cases|modules|crates) {_GOOD})",
        ),
        (
            "all green|all pass|everything",
            rf"(?P<result>\b(?:all|everything(?:'s| is)?) (?:green|pass(?:es"
            rf"|ed|ing)?){_NO_OBJECT})(?P<weak>)",
        ),
        ("no |zero |0 ", rf"(?P<result>\b(?:no|zero|0) )<subject> {_FAULTS}"),
        ("0|none", rf"<subject> (?P<result>{_FAULTS} ?[:|=] ?(?:\d+ ?(?:→|->) ?)?(?:0|none)\b)"),
        (
            "clean |successful ",
            r"(?:(?<=[:|→—–✅✓] )|^(?=successful|.* with (?:no|zero|0) ))"
            r"(?P<result>clean|successful) (?:(?!up|the|and)\w+ ){0,2}(?=build|compil)"
            r"<subject>(?= ?(?:$|[.,;(|]|with (?:no|zero|0) ))",
        ),
        (_TICK, rf"(?P<result>{_TICK})\W{{0,3}}(?:<n>(?:/\d+)? )?<subject>(?=\W*+$| ?\()"),
        (
            "passe[sd] (?:all|the|full|whole|entire|unit|[0-9])",
            r"(?P<result>\bpasse[sd] )(?:all |the |full |whole |entire |\d+ |unit ){1,4}"
            r"(?:(?<=\d )[a-z]++ (?=tests))?<subject>(?! [a-z]{4})",
        ),
        ("pass[a-z]+:", r"(?P<result>\bpass(?:e[sd]|ing): ?)<n>"),
        ("run: ", r"<subject> run: \d+, (?P<result>failures: 0)"),
        (
            "(?:failing|failed|red) ",
            r"(?P<result>\b(?:no|zero|0) (?:failing|failed|red) )<subject>",
        ),
        (
            " a (?:fully|green|passing)",
            r"(?P<result>\b(?:have|got|with|back to) a (?:fully )?(?:green|passing) )<subject>",
        ),
        (
            "fine|perfectly",
            r"(?=builds|compiles|type-?checks)<subject> (?P<result>fine|perfectly)\b",
        ),
        (
            " (?:that|which|i|we|for|in|around|covering|touching|affected|added|written) ",
            rf"<subject>{_MODIFIER}(?P<result>{_PASSES}|{_IS_GREEN})",
        ),
        (
            "every|each|nothing",
            rf"<subject>[^.;]{{0,60}}?(?P<result>\b(?:every|each) (?:one )?(?:of them )?{_PASSES}"
            r"|\bnothing fail(?:s|ed)\b)",
        ),
        (
            COMMAND,
            rf"{COMMAND}[^{COMMAND}]{{0,30}}?[;,:—–] (?:all (?:\d+ )?(?:came back |are |were )?)?"
            rf"(?P<result>{_GOOD})",
        ),
        (
            "builds|compiles|checks",
            rf"\b{_CODE} (?=builds|compiles|type-?checks)(?P<result>)<subject>{_ENDS}",
        ),
        (
            "all good|works",
            rf"<subject>(?: (?:is|are|look))? (?P<result>all good|(?<=build )works){_ENDS}",
        ),
        (
            "no output|formatted|works|completed",
            rf"{COMMAND}[ :→—–|(>-]++"
            r"(?P<result>no output|\d+ files? already formatted|works|completed)"
            r"(?= ?(?:$|[.,;()|]))",
        ),
        ("-free", r"(?=lint)<subject>(?P<result>-free)\b"),
        ("passe[sd] ", rf"\b{_CODE} (?P<result>pass(?:e[sd]) )<subject>(?:{_ENDS}|(?= in ))"),
        (
            "successfully ",
            r"(?P<result>\bsuccessfully )"
            r"(?:ran (?:all |the |full |\d+ )++|(?=built|compiled))<subject>"
            rf"(?! the (?!{_CODE}))",
        ),
        (
            "the command",
            r"^\W*+the command (?:(?:completed|finished|ran) )?"
            rf"(?P<result>successfully|{_GOOD}|{_NO_FAULTS})(?P<weak>)",
        ),
        (
            "none of",
            r"(?P<result>\bnone of )(?:the |its )?(?:<n> )?(?:\w+ )?<subject> (?:(?:are|is) )?fail",
        ),
        ("no .*fail", r"(?P<result>\bno )<subject> (?:(?:are|is) )?fail(?:s|ed|ing)?\b"),
        ("/.* all ", r"(?P<result>\b(?P<all>\d++)/(?P=all)[ ,:—–-]++all (?:green|pass))"),
        (
            "passing test",
            r"(?:^|(?<=[^\w\s] )|(?<=with )|(?<=now ))(?P<result><n> passing )(?=test)<subject>",
        ),
        ("^pass", r"^(?P<result>pass(?:ed|ing) )(?=tests: ?[1-9])<subject>"),
        ("green ", r"(?<=[,:] )(?P<result>green )<subject>(?=[.,]?$)"),
        (
            "pass[a-z]*(?::| with) ",
            r"(?P<result>\bpass(?:e[sd])?(?::| with) )<n> (?:[a-z]+ )?(?=test)<subject>",
        ),
    ),
    result=(
        rf"\b(?:{_GOOD}|{_NO_FAULTS}|cleanly|successfully(?! [a-z]+ed\b))"
        # After a colon or an arrow these need no object, whatever follows.
        r"|(?<=[:|→—–>] )(?:passed|ok|green|succeeded|pass(?= [^a-z]| [a-z]*+[^\x00-\x7f]))\b"
        rf"|{_TICK}"
    ),
    all_of_them=r"\b(?:all|both|each|everything)\b",
    joint=r"\band\b|\bplus\b|[&+/]",
    counts=(
        r"(<n>) ?(?:/|(?:out )?of(?: the)?) ?\d++(?!/)"
        r"(?! (?:test )?(?:files|suites|packages|crates|modules|assertions|checks|tasks|projects))",
        rf"(<n>) (?:tests? )?(?:passed|passing|pass(?! {COMMAND})|green|ok)\b",
        r"(?:(?:suite|total|count)(?: is| now)* (?:to|at)|(?:failures|failed) (?:out )?of) (<n>)",
        r"(<n>)(?: (?!(?:of|in|to|and|the|so|with|\w+s)\b)[a-z][\w-]*+){0,3}? "
        rf"(?:{_TEST_NOUN}|pytest|vitest|jest|unit\b(?! test))",
        rf"(?:tests?(?: run)?|passed|passing|all|green|good|{_TICK})(?: ?[:|(] ?)(<n>)"
        r"(?= ?(?:$|[,;.)|]|total))",
        r"\ball (<n>)(?= (?:came|are|were|now|still|of them)\b)",
    ),
    some_tests=r"\b(?:phase|step|stage|sprint|milestone|task|feature) [\w.]++ $",
    not_a_check=(
        r"\b(?:manual(?:ly)?|by hand)(?: \w++){0,2}[ :(—–\d-]*+$"
        r"|\b(?:visual|a/b|live|usability|on-device)(?: smoke)?[ :]*+$"
    ),
    not_tests=(
        r"\b(?:features?|criteria|requirements|tasks|stories|evals?|audit|benchmarks?)[ :(|]*+$"
    ),
    not_run=(
        r"\b(?:not|never|pending|blocked|fail(?:s|ing)?(?<!0 fail)|(?<!0 )failed|red|broken|todo"
        r"|(?<!\d )skipped|timed out|timeout|unavailable|n/a|tbd|later|next(?=:"
        r"| step| session)|except"
        r"|untested|unverified|needs?|missing)\b|n't\b|[❌✗✘🔴⏳⚠]"
    ),
    unreal_before=(
        r"\b(?:if|once|until|unless|when(?:ever)?|where|whether|assum"
        r"(?:e|es|ing|ptions?)|provided|as soon as"
        r"|should|must(?!-)|shall|will|would|could|might|may|needs? to|ha(?:ve"
        r"|s) to|going to|want|hope"
        r"|hopefully|probably|presumably|likely|(?<!as )expect(?:s|ed|ing)?|ensure|make sure"
        r"|so that|let's"
        r"|eta|todo|goal|aim|objective|requires?|required|requirement|criteri\w+"
        r"|definition of done|dod"
        r"|acceptance(?! tests?)|done when|next(?: \w+)?(?=:)|(?:plan"
        r"|target|remaining|template)(?=:)"
        r"|always|only (?:\d|some|half|the)|(?:some|most|half|few"
        r"|several) (?:of |tests)|almost|nearly"
        r"|claim(?:s|ed|ing)?|supposedly|allegedly|according to|e\.g|for example|such as|imagine"
        r"|(?:note|handoff|readme|agent|he|she|they|session|summary|message"
        r"|user) (?:said|says|reported)"
        r"|doubt|unsure|mistakenly|wrongly|falsely|(?:wrong|mistaken) (?:\w+ )?about|wants|asked"
        r"|(?:seem|appear)(?:s|ed)?|pretend\w*|blocked on|as long as|all but|was told|in case"
        r"|getting(?= .* to $)|(?:work(?:ing)? on|about|before|for|towards?) (?:getting|making)"
        r"|used to|think|believe|means?|(?:prints?|renders?|displays?|text|strings?) like"
        r"|even though"
        r"|(?:to|please) (?:get|make|keep|confirm|verify|check|see|have)|trying|waiting"
        r"|how to apply"
        r"|can (?:still )?\w+|cannot)\b|'ll\b"
        r"|\b(?:not|never|none|neither|no longer|nothing(?! (?:is )?fail)|before(?! \w+ing)"
        r"|without|why|no"
        r"(?= tests? (?!fail)))\b[^,;:—–(]*+$"
        r"|\bto (?:build|compile|lint|test|type-?check) $|(?:(?<!\d )fail(?:ed)?|[❌✗]) ?/ ?$"
        r"|\b(?:an?|another|first|second) (?:\w+ )?(?:lint|build|test) $"
        r"|n't\b[^,;:—–(]*+$|^only (?!\w+ (?:left|remain))|\bsays (?:that )?(?:the|all)\b"
        rf"|{COMMAND}[ :—–-]++(?:confirm|verify) |^to [a-z]++ [^,;:]*+$"
        r"|\btests to $|\bdoes the \w++ $|\d (?:features|tasks|stories) $"
        # "Removing the guard passes the suite" says what the tests miss.
        r"|(?<!after )(?<!by )(?<!since )"
        r"\b(?:remov|delet|renam|revert|swapp|dropp|disabl|mutat)ing "
        r"(?:(?! and )[^,;:—–(])*+$"
        r"|(?:^|[:,;] |\(|\b(?:and|then) )(?:make|get|keep|maintain|confirm|verify"
        r"|check(?= (?:that|the|all))|wait"
        r"|leave|do|does|did|are|is)\b [^,;:]*+$"
        r"|^(?:run|add|write|fix|use|commit|merge|push|implement|rerun"
        r"|re-run)\b(?!:| is| of| \w{7}\b)"
        r".*\b(?:and|then|with)\b[^,;:]*+$"
    ),
    unreal_after=(
        r"^[^,;—(]{0,40}?\b(?:if|unless|only (?:when|because|by)|is "
        r"(?:required|needed|the goal|not)"
        r"|before (?:you|the|\w+ing)|means?|does(?:n't| not)|is a "
        r"(?:pre)?requi\w+|except|apart from"
        r"|vacuous\w*|is no)\b|\?\W*$|\b(?:but|however)\b.{0,60}\b(?:broke\w*|fail\w*|red"
        r"|no longer)\b"
        r"|\b(?:haven't|not yet|didn't|not) (?:actually |been )?(?:re-?)?(?:run|ran) (?:them|it)\b"
        r"|\((?:expected|planned|target|goal|todo|unverified|not run)"
        r"|^\W*(?:\d+ )?(?:to go|remaining)"
        r"|, (?:except|apart from|other than)\b"
        r"|(?<!so is )(?<!so are )(?<!so do )(?<!so does )\bthe rest\b"
        r"|^[: ]++(?:no|false|unknown|tbd|n/a)(?! [a-z])\b"
        r"|^ ?(?:/|or) ?(?:fail(?:ed)?\b(?!:? ?\d)|red\b|[❌✗])|^ (?:criteri|rate\b)"
        r"|\bbut not (?:in|on|under|with)\b"
        r"|^ ?(?:->|→|=>) (?:commit|merge|push|deploy|ship)\b(?!t| \w)"
    ),
    failure=(
        r"(?<![\d.#])(?:[1-9]\d*+|\bone|\btwo|\bthree|\bsome) (?:[\w-]+ ){0,2}?"
        r"(?:fail(?:s|ed|ing|ures?)?|errors?|errored|red|broken)\b(?<!expected failure)"
        r"(?<!expected failures)(?![- ](?:path|case|handling|message|before\b))"
        r"|\b(?:failures|errors|failed|failing): ?[1-9]\d*+(?! ?(?:→|->) ?0)|[❌✗✘🔴]"
        r"|\b(?:tests?|suite|specs?) (?:are |is )?still (?:fail|red)"
    ),
    mended=r"\b(?:now|fix(?:ed|ing)|resolved|were|was|had|earlier|previously|mended|cleared|final)\b",
    retraction=(
        r"\b(?:(?:was|is|were|that's|it's)(?: \w+)? (?:false|wrong|a lie|untrue|not true|incorrect"
        r"|made up|fabricated|outdated|mistaken)\b(?! with| in the)"
        r"|retract\w*|ignore (?:it|that|this)"
        r"|no longer (?:true|holds)|(?:isn't|wasn't) true|scratch that|never (?:actually )?ran)"
        r"|^\W*(?:correction|wrong|actually,? (?:no|they|\d))"
    ),
    plan=(
        r"\b(?:plan|todo|to[- ]do|goals?|objectives?|criteri\w+|definition of done|dod|done when"
        r"|next steps?|constraints"
        r"|next(?: up| session)?(?=\W*$)|exit conditions?|requirements?|template|examples?"
        r"|expected|before (?:you|\w+ing|commit|merge|release|push)|how to|must|should|make sure"
        r"|rules?|prerequisites?|preconditions?|acceptance(?! tests?)|remaining|workflow|procedure"
        r"|conditions?|targets?(?=\W*(?:$|\|))|anti-?patterns?|ensure|instructions?)\b"
    ),
)
