"""Read "Verified with `npm test` and `npm run lint`", which says that they passed."""

import re
from collections.abc import Iterator

from verify.claims.assertions import Assertion
from verify.claims.languages.language import COMMAND, OPAQUE
from verify.claims.sentences import Sentence

# "The format is verified by `ruff`" describes the project, and reports no run.
_VERIFIED = r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!being )\b(?:verified|validated)"
_BY_WAY_OF = r"(?: locally)?(?: (?:with|via|using|by running|by))?:? "
_ITEM = rf"[{COMMAND}{OPAQUE}](?: ?\([^()]{{0,80}}\))?"
_ITEMS = rf"{_ITEM}(?:(?:,? and |, ?| [+&] ){_ITEM})*+"
# Other words after the last command would say something else of it, as in "reproduces the bug".
_NOTHING_ELSE = rf"(?= ?(?:$|[.;]|, (?:and|plus) |(?:in|from) {OPAQUE}\W*+$))"


def vouched_for(sentence: Sentence) -> Iterator[Assertion]:
    pattern = f"{_VERIFIED}{_BY_WAY_OF}(?P<items>{_ITEMS}){_NOTHING_ELSE}"
    for match in re.finditer(pattern, sentence.text):
        if sentence.phrases.not_run.search(match["items"]):
            continue
        for check in sentence.checks:
            if check.command and match.start() < check.start < match.end():
                yield Assertion(match.start(), check.start, check.end, check, check.kinds[0])
