"""Pair each word that says "passed" with the check that it is said of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scanner.proofs import Kind
from verify.claims.languages import is_wide
from verify.claims.languages.english import LINKING, PARTS, TICKS
from verify.claims.languages.language import NUMBER, OPAQUE, TEST_FILE
from verify.claims.sentences import Check, Sentence, without_remarks

# "the tests that I added", but not "the test checks that".
_DESCRIBES = (
    r"[, ]*+(?:that|which|i|we|for|in|on|of|from|via|under|across|around|covering|touching|added)\b"
    r"(?:(?! (?:and|but|so|because|while|since|as|when|after|that|\w+s the) )[^,;:—–]){1,70}"
    r"[ ,:—–]*(?:is |are )?"
)
_PASSIVE = r"\b(?:is|are|was|were|be|a) pass(?:ed)?$|(?<!nue )(?<!nues )\bto (?:pass|succeed)$"
_CHORE = (
    rf"\b(?:add|wr[io]t|creat|updat|implem|configur|done|complete|results ✅)|완료|完|{TEST_FILE}"
)
_COUNTS_NO_TESTS = (
    r"(?:step|phase|stage|round|wave|gate|pr|task|item|issue|level|check|case|node|python) $"
    r"|(?:features?|criteria|requirements|tasks|stories|evals?|audit|功能|[验驗]收)[ :(|]*+$"
)
_OPENS_A_CLAUSE = r"(?:[;,:—–] |^\W*+(?=all |every|the command ))(?:the )?([\w' ]*)$"
_VERIFIED = (
    r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!-)\b(?:verified|validated)(?: locally| here)?"
    r"(?:(?: (?:the|this|it)(?: [a-z-]++)??)? (?:with|via|using|by running|by))?(?=[: ])"
)


@dataclass(frozen=True, slots=True)
class Result:
    """Words that say something passed. They may yet prove to be a plan or a denial."""

    start: int
    verb: int
    """Where the word that says so begins."""
    end: int
    check: Check | None = None
    kind: Kind | None = None
    is_loose: bool = False
    """It is a claim only by way of a list, as in "passed: lint, build"."""


def results_in(sentence: Sentence) -> list[Result]:
    found = list(_around_checks(sentence))
    for word in re.finditer(sentence.phrases.result, sentence.text):
        if not any(other.verb <= word.start() < other.end for other in found):
            found += _paired(word, sentence)
    for word in re.finditer(_VERIFIED, sentence.text):
        found.append(Result(word.start(), *word.span(), is_loose=True))
    return sorted(found, key=lambda result: result.verb)


def _of(check: Check, verb: int, end: int, sentence: Sentence) -> Result:
    # In "lint: `make check` passes", the word picks one of the command's kinds.
    named = [word.kinds[0] for word in sentence.checks_before(check.start)[:1] if not word.command]
    kind = named[0] if named and named[0] in check.kinds else check.kinds[0]
    return Result(min(check.start, verb), verb, end, check, kind)


def _around_checks(sentence: Sentence) -> Iterator[Result]:
    for check in sentence.checks:
        for before, after in (wording.split("<check>") for wording in sentence.phrases.around):
            ending = re.compile(after).match(sentence.text, check.end)
            if ending and (opening := re.search(f"{before}$", sentence.text[: check.start])):
                yield _of(check, opening.start() if before else check.end, ending.end(), sentence)


def _paired(word: re.Match[str], sentence: Sentence) -> list[Result]:
    text, (verb, end) = sentence.text, word.span()
    for check in sentence.checks_before(verb)[:1]:
        if _is_said_of(check, word, sentence):
            return [_of(check, verb, end, sentence)]
    if not re.search(r"[^\d/ ,]", word[0]):
        # "Backend 37/37" may count tasks, unless there is a check in its sentence.
        part = re.search(rf"\b(?:{PARTS}|js|ts|go|java):? $", text[:verb])
        is_a_score = sentence.checks and "/" in word[0] and not re.match(r" ?\w", text[end:])
        return [Result(part.start(), verb, end, kind="tests")] if part and is_a_score else []
    for count in re.finditer(rf"{NUMBER}(?:{sentence.phrases.counted})|pass\w+: ?[1-9]", text):
        if verb in range(*count.span()) and not re.search(_COUNTS_NO_TESTS, text[: count.start()]):
            return [Result(count.start(), verb, end, kind="tests")]
    opening = re.search(_OPENS_A_CLAUSE, text[:verb])
    return [Result(verb, verb, end, is_loose=not (opening and _only_links(opening[1])))]


def _is_said_of(check: Check, word: re.Match[str], sentence: Sentence) -> bool:
    text, phrases = sentence.text, sentence.phrases
    gap = without_remarks(text[check.end : word.start()])
    if word[0] == "0":
        return check.kinds[0] in ("lint", "types") and not re.search(r"[^ :=→>\d-]", gap)
    if re.fullmatch(r"[\d/ ,]+", word[0]):
        return "tests" in check.kinds and _only_links(gap) and not re.search("[;·,]", gap)
    # In "`npm test`, `./demo` (ok)", the result is that of a later item.
    is_of_another = re.search(rf"^ ?(?:,|and the )[^(]*\(|, ?{OPAQUE}[^,]*+$|[;·]|.{{120}}", gap)
    is_chore = word[0] in TICKS and not check.command and re.search(_CHORE, text[: word.end() + 12])
    is_counted = "tests" not in check.kinds and re.search(r"[,+] ?\d+ $", gap)
    if is_of_another or is_chore or is_counted or re.search(_PASSIVE, gap + word[0]):
        return False
    if _only_links(gap) or is_wide(gap + word[0]):
        return _only_links(gap) or len(gap) <= 40
    is_shared = re.search(rf"(?:{phrases.all_of_them})(?: one| of them| \d+| is| are)* ?$", gap)
    if not check.command:
        return bool(is_shared or re.fullmatch(_DESCRIBES, gap))
    # Anything may describe a command, as long as the result has a place of its own.
    is_apart = re.search(r"(?:[:|→—–=>(,]|\s-|\b(?:is|are|has|with)) ?$", gap)
    is_a_verb = word[0] in ("passes", "passed") and "," not in gap
    return bool(is_shared or is_apart or is_a_verb) and not re.search(phrases.not_run, gap)


def _only_links(gap: str) -> bool:
    return all(word in LINKING or word.endswith("ly") for word in re.findall(r"[^\W\d]++", gap))
