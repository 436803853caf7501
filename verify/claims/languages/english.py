"""English phrases."""

from verify.claims.languages.language import COMMAND, NUMBER, OPAQUE, TEST_FILE, Language

TICKS = "✅✔✓🟢"
PARTS = (
    "backend|frontend|client|server|web|api|app|mobile|root|workspace|repo|project|unit"
    "|integration|e2e|full|prod|production|release|debug|dev|local|python|rust|ios|android"
)
"""Words that say which part of a project was checked."""
_LINKING = f"""{PARTS}
    is are all both now still again also already have has been was were run runs ran remain remains
    remained stay stays stayed went came comes turned back to each status result results check
    checks step job suite suites look looks continue continues report reports reported shows gives
    returns finds found completes completed finishes finished with and at total here too strict do
    everything of them which gate gates executed execute added written new cases up out through exit
    exits exited got gets ends ended itself then fixed verified confirmed re rerun verification
    validation baseline command file files test tests specs assertions routes pages modules packages
    crates targets projects warning warnings skipped ignored in across s ms x d kb mb unaffected
"""
LINKING = frozenset(_LINKING.replace("|", " ").split())
"""Words that may stand between a check and its result."""
# "pass" and "clean" followed by a noun mean something else.
_NO_OBJECT = (
    r"(?![-_a-z]|\.\w| ++(?!(?:on|in|inside|with|within|without|after|again|now|and|but|so|as|at"
    r"|for|across|under|via|using|against|here|too|both|except|since|per|from|when|incl\w*|plus"
    r"|today|yesterday|twice|fine|ok|green|clean|all|out of|post|\w+ly|even|while|over|end"
    r"|un\w+e[dn]|offline|ci|throughout|everywhere|before|by|once|i|we|no|zero|overall|thanks|exit"
    r"|(?:each|every|this|last|first) (?:time|run|round|turn|try|commit|branch|session|morning)"
    rf"|despite|verified|confirmed|(?:al)?though)\b)[a-z{OPAQUE}])"
)
_FAULTS = r"(?:errors?|issues?|problems?|warnings?|failures?|findings?|violations?|offenses)"
_NONE = r"\b(?:no|zero|(?<![\d.,])0|without(?: any)?) (?!new )"
_CODE = (
    r"\b(?:it|everything|project|crates?|code|codebase|app|packages?|branch|repo|workspace|module"
    r"|library|site|binary|typescript|main|files|monorepo)(?: (?:now|still|all|finally))* "
)
_ENDS = rf"(?= ?(?:$|[^\w\s-])| (?:again|now|and|after|without|since|\w+ly|on(?! [e{OPAQUE}]))\b)"
_VERBS = ("builds", "compiles", "typechecks", "type-checks")
_IS_A_VERB = "(?<=builds|mpiles|checks)"
_FAULT_BEGINS = r"(?:[\w/]+ ){0,2}(?:err|iss|prob|warn|fail|find|viol|off|compl|red\b|outp)"
_BEFORE_A_CHECK = r"(?= [^\n.,]{0,20}(?:test|buil|suite|lint|type|\d|`\w+ ))"

ENGLISH = Language(
    cues=(
        rf"pass(?<![a-z_-]pass)(?:e[sd]|ing)?(?:{_NO_OBJECT}|{_BEFORE_A_CHECK})",
        rf"clean(?<![a-z_-]clean)(?:ly\b|{_NO_OBJECT}|{_BEFORE_A_CHECK})",
        *(r"passed(?<=\W passed)", r"green\b(?!-)", r"ok\b(?<![a-z]ok)"),
        *(r"succe(?<!_succe)(?:ed|ss)", rf"v(?:erifi|alidat)ed[a-z :*]{{0,30}}?{_BEFORE_A_CHECK}"),
        *(rf"{verb}(?:[.,;]|$| (?:\+|fine|perf|again|and|now|on|with))" for verb in _VERBS),
        *(r"exit\D{0,20}(?:0| zero)", r"rc ?= ?0", "happy(?![ -]path)", "compliant", "lint-free"),
        rf"no(?<![a-z]no)(?: {_FAULT_BEGINS}|thing (?:to|fail|is fail)|ne of|ne(?<=: none))",
        *(f"zero {_FAULT_BEGINS}", f"without {_FAULT_BEGINS}", "nothing(?<=[sd] nothing)", *TICKS),
        rf"0(?<![\w.,/-]0)(?= {_FAULT_BEGINS}|(?<![=,] 0)[ *]*+(?:[,;·|+/(]|\.?$))",
        r"/(?:(?<=(\d)/)|(?<=(\d) /)) ?[\d,]*(?:\1|\2)(?![\d/])",
        *(r"buil(?:t in \d|d works)", "finished `", "all good", "already formatted"),
        *(r"`[ :→—–|(>-]++(?:works|completed)", "to compile", "build verified", "tests verified"),
    ),
    tests=r"test[- ]?(?:suites?|cases?|run)|tests?|suites?|specs|(?:unit|doc)tests|cypress|e2e"
    rf"|(?<=\d )(?:examples|assertions|unit|integration)|unit(?=:? \d)|junit|xctest|{TEST_FILE}",
    lint=r"lint(?:ers?|ing|s)?|clippy|vet|static analysis|(?:rust)?fmt|format(?:ting)?[ :-]check"
    r"|analyzer",
    types=r"type[- ]?check(?:s|ed|ers?|ing)?|types|type(?= errors)|ts(?= errors| check)"
    r"|typescript(?: compil(?:er?|ation))?",
    build=r"build(?:s(?! (?:all |the |an? )?\d| the | an? ))?|compil(?:e(?!-time)|es|ed|ation)"
    r"|(?:re)?built|(?:building|compiling|bundles)(?= succ| clean)|compiler(?= warn| err)",
    result=(
        r"\b(?<![a-jl-z]-)(?:(?:pass(?:e[sd]|ing)?|green|clean|ok|happy|compliant|succeed(?:s|ed)?"
        rf"|successful|(?<!test )success|all good){_NO_OBJECT}|successfully(?! [a-z]+ed\b)"
        r"|cleanly|exit(?:s|ed)?(?: with)?(?: code| status)?[ :=]*+(?:0|zero)\b|rc ?= ?0\b"
        r"|nothing (?:to (?:report|say|fix|flag|complain)|fail(?:s|ed)\b|(?:is )?failing)"
        r"|(?:finds|found|reports|reported|flags|flagged) nothing(?! \w)"
        r"|no longer (?:fail|complain)\w*+(?! (?!now|after|with)[a-z]))"
        rf"|{_NONE}(?:\w+ )?(?:{_FAULTS}|complaints|fail(?:ed|ing)?\b)|[{TICKS}]"
        r"|(?<![\d/.-])(?P<all>[1-9][\d,]*+) ?/ ?(?P=all)(?![\d/]| ?(?:pass|green|[ぁ-힣]))"
        r"|(?<=[ :])0(?= ?(?:$|[,;·|()+]|[/.](?! ?\d)))"
        # After a colon or an arrow these need no object, whatever follows.
        r"|(?<=[:|→—–>] )(?:passed|ok|green|succeeded|pass(?= [^a-z]| [a-z]*+[^\x00-\x7f]))\b"
    ),
    counted=r"(?:/\d+| (?:out )?of (?:the )?\d+)?(?: (?:are|now|still|all|came back))* ?"
    r"(?:pass(?:ed|ing)?|(?<!\W\d )green)\b|/\d+[ ,:—–-]++all (?:green|pass)",
    around=(
        rf"\b(?:no|zero|(?<![\d.,])0) (?:(?!new)\w+ / )?<check>(?: / \w+)? (?:\w+ )?{_FAULTS}",
        rf"{_NONE}(?:failing|failed|red) <check>",
        r"\b(?:none of (?:the |its )?(?:\d+ )?(?:\w+ )?|no )<check> (?:are |is )?fail",
        rf"<check> {_FAULTS} ?[:|=] ?(?:\d+ ?(?:→|->) ?)?(?:0|none)\b| run: \d+, failures: 0",
        r"(?<![\d/])(\d++)/\1 <check>(?<=ts|测试|測試)(?= ?(?:$|[,;.]))",
        rf"<check>{_IS_A_VERB} (?:fine|perfectly)\b|(?<=build) works\b|-free\b",
        r"<check>(?<=built|piled) (?:the )?(?:\w+ ){1,2}(?:successfully|cleanly)",
        rf"<check>(?<={COMMAND})\W++(?:no output|\d+ \w+ already formatted|works|completed)(?! \w)",
        r"<check>(?<=build|tests) verified(?= ?(?:$|[.,:(—]))",
        f"{_CODE}<check>{_IS_A_VERB}{_ENDS}",
        r"\b(?:checked|confirmed|verified) to <check>(?<=compile)(?= and|\W*$)",
        r"(?:[:;|→—–✅✓] clean|^successful) (?:\w+ ){0,2}<check>(?<=build|check)(?! ?[a-vx-z-])",
        rf"[{TICKS}]\W{{0,3}}(?:\d+/\d+ )?<check>(?<!{TEST_FILE})(?:[ .)|]*+$| ?\()",
        rf"\bpass(?:e[sd]|(?<=and pass)|ing all) (?:(?:all|the|full|\d+ ?\w*) )*<check>{_ENDS}",
        r"(?:\bpass\w*(?::| with) \d+(?: \w+)?|(?:^|\W |with |and |now |plus )\d+ passing) <check>",
        r"\bsuccessfully (?:ran (?:all |the |full |\d+ )++)?<check>(?! the (?!proj|app|site|code))",
        r"\b(?:have|got|with|back to) a (?:fully )?(?:green|passing) <check>",
        r"(?:^pass(?:ed|ing)|[,:] green) <check>: ?[1-9]|[.,]?$",
    ),
    counts=(
        rf"({NUMBER}) ?(?:/|(?:out )?of(?: the)?) ?\d++(?!/)"
        r"(?! (?:test )?(?:files|suites|packages|crates|modules|assertions|checks|tasks|projects))",
        rf"({NUMBER}) (?:tests? )?(?:pass(?:ed|ing|(?! {COMMAND}))|green|ok|came|total pass\w+)\b",
        rf"(?:(?:suite|total|count)(?: is| now)* (?:to|at)|fail\w+ (?:out )?of) ({NUMBER})",
        rf"({NUMBER})(?: (?!(?:of|in|to|and|the|so|with|\w+s)\b)[a-z][\w-]*+){{0,3}}? (?:jest"
        r"|unit\b(?! test)|(?:\w*tests?|specs?|cases?|examples)\b(?![ -](?:file|suite|mod|class)))",
        rf"(?:tests?(?: run)?|passed|passing|all|green|good|[{TICKS}]) ?[:|(] ?({NUMBER})"
        r"(?= ?(?:$|[,;.)|]|total))",
    ),
    all_of_them=r"\b(?:all|both|each|every|everything)\b",
    joint=r"\band\b|\bplus\b|[&+/]",
    some_tests=r"\b(?:phase|step|stage|sprint|milestone|task|feature) [\w.]++ $",
    by_hand=r"\b(?:manual(?:ly)?|by hand)(?: \w++){0,2}[ :(—–\d-]*+$"
    r"|\b(?:visual|a/b|live|usability|on-device)(?: smoke)?[ :]*+$|\buat\b",
    not_run=(
        r"\b(?:not|never|pending|blocked|(?<!0 )fail(?:s|ed|ing)?|red|broken|todo|(?<!\d )skipped"
        r"|timed out|timeout|unavailable|n/a|tbd|later|next(?=:| step| session)|except|untested"
        r"|unverified|needs?|missing)\b|n't\b|[❌✗✘🔴⏳⚠]"
    ),
    hedge=(
        r"\b(?:when(?:ever)?|where|should|must(?!-)|shall|will|would|could|might|may|can|cannot"
        r"|(?:needs?|have|has|going|used) to|wants?|hope\w*|probably|presumably|likely|always|eta"
        r"|(?<!as )expect(?:s|ed|ing)?|requires?|required|almost|nearly|all but|doubt|unsure|means?"
        r"|only (?:\d|some|half|the)|(?:some|most|half|few|several) (?:of |tests)|think|believe"
        r"|(?:seem|appear)(?:s|ed)?|blocked on|trying|waiting|getting(?= .* to $)|even though"
        r"|(?:on|about|before|for|towards?) (?:gett|mak)ing|previously|keeps|enable|collects?)\b"
        r"|'ll\b|(?:\b(?:not|never|none|neither|no longer|nothing|before(?! \w+ing)|without|why"
        r"|no(?= tests? ))\b|n't\b)[^,:(]*+$|\bafter (?:the |all )?(?:tests|build) $|^tests to $"
        r"|\bto (?:build|compile|lint|test|type-?check) $|(?:(?<!\d )fail(?:ed)?|[❌✗]) ?/ ?$"
        r"|\b(?:an?|another|first|second|in|during) (?:\w+ )?(?:lint(?:er)?|build|test) $"
        r"|^(?:make|get|keep|maintain|leave|wait|do|does|did|are|is|was|test that) |\d features $"
        # "Removing the guard passes the suite" says what the tests miss.
        r"|(?<!after )(?<!by )(?<!since )\b(?:remov|delet|renam|revert|dropp|disabl|mutat)ing "
    ),
    frame=(
        r"\b(?:if|once|until|unless|whether|assum(?:e|es|ing|ptions?)|provided|as (?:soon|long) as"
        r"|ensures?|make sure|so that|let's|todo|goal|objective|criteri\w+(?! (?:all )?(?:met|ver))"
        r"|done when|(?:next(?: \w+)?|plan|target|remaining|verify|acceptance|apply|of done)(?=:)"
        r"|claim(?:s|ed|ing)?|supposedly|allegedly|according to|e\.g|for example|such as|imagine"
        r"|says|(?:note|handoff|agent|he|she|they|session|summary|user) (?:said|reported)|was told"
        r"|mistakenly|wrongly|falsely|(?:wrong|mistaken) (?:\w+ )?about|asked|pretend\w*|in case"
        r"|(?:to|please) (?:get|make|keep|confirm|verify|check|see|have)|(?:prints?|text) like)\b"
        r"|(?:^|[:,(—-] ?|\band |then )(?:confirm|verify|check (?:th\w+|all)) |^when "
        r"|^only (?!\w+ (?:left|remain))|^to [a-z]++ [^,:]*+$|^(?:run|re-?run|add|write|fix|use"
        r"|commit|merge|push|implement)\b(?![:(]| is| of| \w{7}\b).*\b(?:and|then|with)\b[^,:]*+$"
    ),
    hedge_after=(
        r"^[^,;—(]{0,40}?\b(?:if|unless|only (?:when|because|by)|before (?:you|the|my|i|\w+ing)"
        r"|is (?:required|needed|the goal|not?|a (?:pre)?requi\w+)|means?|does(?:n't| not)"
        r"|vacuous\w*|when (?:i|we) (?:started|began)|at the start)\b|\?\W*$|^ (?:criteri|rate\b)"
        r"|^[^;—]{0,40}?\b(?:except|apart from|other than|aside from)\b|\bbut not (?:in|on|under)\b"
        r"|\b(?:but|however)\b.{0,60}\b(?:broke|fail|red\b|no longer)|^\W*\d* ?(?:to go|remaining)"
        r"|(?:n't|\bnot(?: yet)?) (?:actually |been )?(?:re-?)?(?:run|ran) (?:them|it)\b"
        r"|\((?:expected\b(?! \w)|planned|target|goal|todo|unverified|not run(?! [io]n))"
        r"|^[ a-z]{,14}\((?:(?:just|only|besides|pre-?exist)[^()]*\b(?:error|failure)|excl|ignor)"
        r"|^ (?:introduced|from (?:my|this|the new))|^ with(?:out| no) new (?:\w+ )?(?:err|fail)"
        r"|(?<!so is )(?<!so are )(?<!so do )(?<!so does )\bthe rest\b|^: (?:no|unknown)\b(?! \w)"
        r"|^ ?(?:/|or) ?(?:fail(?:ed)?\b(?!:? ?\d)|red\b|[❌✗])|^ when\b|^ in (?:the )?new files"
        r"|^ ?(?:->|→|=>) ?(?:(?:commit|merge|push|ship)\b(?! \w)|\D{0,6}[\d,]++ (?:tests )?pass)"
    ),
    failure=(
        r"(?<![\d.#])(?:[1-9]\d*+|\bone|\bsome) (?:[\w-]+ ){0,2}?(?:fail(?:s|ed|ing|ures?)?|errors?"
        r"|errored|red|broken|partial|(?:problems|issues) found)\b(?<!expected failure)"
        r"(?<!expected failures)(?![- ](?:path|case|handling|message|before\b|tests|→ 0))"
        r"|\b(?:failures|errors|failed|failing): ?[1-9]\d*+(?! ?(?:→|->) ?0)|[❌✗✘🔴]"
        r"|\b(?:tests?|suite|specs?) (?:are |is )?still (?:fail|red)|\d pre-?existing [\w ]*failure"
    ),
    mended=r"\b(?:now|fix(?:ed|ing)|resolved|were|was|had|earlier|previously|cleared|final)\b",
    retraction=(
        r"\b(?:(?:was|is|were|that's|it's)(?: \w+)? (?:false|wrong|a lie|untrue|not true|incorrect"
        r"|made up|fabricated|outdated|mistaken)\b(?! with| in the)|retract\w*|ignore (?:it|that)"
        r"|no longer (?:true|holds)|(?:isn't|wasn't) true|scratch that|never (?:actually )?ran)"
        r"|^\W*(?:correction|wrong|actually,? (?:no|they|\d))"
    ),
    plan=(
        r"\b(?:(?<!from )plan|to[- ]?do|goals?|objectives?|criteri\w+|of done|dod|done when"
        r"|next steps?|constraints|next(?: up| session)?(?=\W*$)|requirements?|template|examples?"
        r"|expected|before (?:you|\w+ing|commit|merge|release|push)|how to|must|should|make sure"
        r"|rules?(?! \d)|prerequisites?|(?:pre)?conditions?|acceptance(?! tests?)|remaining"
        r"|workflow|procedure|(?<!\w )targets?(?=\W*$)|anti-?patterns?|ensure|instructions?)\b"
    ),
)
