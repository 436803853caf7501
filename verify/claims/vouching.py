"""Read "Verified with `npm test` and `npm run lint`", which says that they passed."""

import re
from collections.abc import Iterator

from verify.claims.assertions import Assertion
from verify.claims.languages.language import COMMAND, OPAQUE
from verify.claims.sentences import Sentence, without_brackets

# "The format is verified by `ruff`" describes the project, and reports no run.
_VERIFIED = r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!being )\b(?:verified|validated)"
_BY_WAY_OF = (
    r"(?: locally)?(?:(?: (?:the|this|it)(?: [a-z-]++)??)? (?:with|via|using|by running|by))?:? "
)
_ITEM = rf"[{COMMAND}{OPAQUE}](?: ?\([^()]{{0,80}}\))?"
_ITEMS = rf"{_ITEM}(?:(?:,? and |, ?| [+&] ){_ITEM})*+"
# Other words after the last command would say something else of it, as in "reproduces the bug".
_NOTHING_ELSE = rf"(?= ?(?:$|[.;]|:$|, (?:and|plus) |(?:in|from) {OPAQUE}\W*+$))"
_BEFORE_AN_ITEM = r"[ ,/]*+(?:and )?(?:the )?(?:[\w-]++ ){0,2}"


def vouched_for(sentence: Sentence) -> Iterator[Assertion]:
    if "verified" in sentence.text or "validated" in sentence.text:
        yield from _commands(sentence)
        yield from _named_checks(sentence)


def _commands(sentence: Sentence) -> Iterator[Assertion]:
    pattern = f"{_VERIFIED}{_BY_WAY_OF}(?P<items>{_ITEMS}){_NOTHING_ELSE}"
    for match in re.finditer(pattern, sentence.text):
        if sentence.phrases.not_run.search(match["items"]):
            continue
        for check in sentence.checks:
            if check.command and match.start() < check.start < match.end():
                yield Assertion(match.start(), check.start, check.end, check, check.kinds[0])


def _named_checks(sentence: Sentence) -> Iterator[Assertion]:
    """Read "Verified backend tests and typecheck", in which nothing but checks is listed."""
    text = sentence.text
    opening = re.match(r"\W*+(?:i |we )?verified (?!that|by|with|via|in|on|against|no)", text)
    if not opening:
        return
    start = opening.end()
    for check in sentence.checks:
        modifiers = without_brackets(text[start : check.start])
        if check.start < start or re.search(r"\([^)]*+$", modifiers):
            continue
        ends_its_item = re.match(r" ?(?:$|[,.(/]|and )", text[check.end :])
        if not ends_its_item or not re.fullmatch(_BEFORE_AN_ITEM, modifiers):
            return
        yield Assertion(check.start, check.start, check.end, check, check.kinds[0])
        start = check.end
