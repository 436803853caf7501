"""Find the claims that a note makes in prose.

This module picks the lines worth reading, and `reader` goes through their blocks. `pages` knows the
layout, `sentences` finds checks, `results` pairs them with results, `doubts` drops what is no
report, and `statements` adds counts and commands. The words themselves are in `languages`.
"""

import re
from collections.abc import Iterator

from scanner.proofs import Claim
from verify.claims.languages import cues_in

_MAY_NAME_A_CHECK = (
    r"test|spec|suite|lint|type(?:s\b|.?check| err|script)|buil[dt]|compil|e2e|clippy|fmt|analy"
    r"|\d\W?(?:pass|green|verde|grün|assert|[^ -~]{1,6}[通绿綠パ合통그])|pass\w*: ?\d"
    r"|pruebas|тест|테스트|스위트|린[트터팅]|정적|타입|빌드|컴파일|[测測检檢构構编編]|[用案]例"
    r"|回[归歸]|`(?:npm|pnpm|yarn|make|just|go|cargo|\./)|[静靜]|建置|打包|テスト|リン[トタ]|型|ビルド|コンパイル"
)
_AFTER_CODE = r"(?: -?[\w./:=-]+|\.sh)`\W*(?:is |all )?$"
_FURTHEST_CHECK = 130
_LONGEST_VERDICT = 80
"""The length of a line such as "All passed:", which speaks of the lines beside it."""


def find_claims(text: str, limit: int = 1000) -> list[Claim]:
    """Return the prose claims of a whole note, in order. Raises `BadInput` past ``limit``."""
    lines = {line for line, cue in with_lines(cues_in(text.lower())) if _is_near_a_check(cue)}
    if not lines:
        return []
    # Most final messages never get this far, and a hook pays for each import.
    from verify.claims.reader import read_claims

    return read_claims(text, lines, limit)


def with_lines(cues: list[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    line = position = 0
    for cue in cues:
        line += cue.string.count("\n", position, cue.start())
        position = cue.start()
        yield line, cue


def _is_near_a_check(cue: re.Match[str]) -> bool:
    text = cue.string
    start = max(cue.start() - _FURTHEST_CHECK, 0)
    before, after = text[start : cue.start()], text[cue.start() : cue.end() + _FURTHEST_CHECK]
    rest_of_line = after.partition("\n")[0]
    if len(before.rpartition("\n")[2] + rest_of_line) > _LONGEST_VERDICT:
        before = re.split(r"。|\w\. |\n\n|\n *[-*|#] ", before)[-1]
        after = after if rest_of_line.rstrip("*\r").endswith(":") else rest_of_line[:40]
    if re.search(_MAY_NAME_A_CHECK, before + after) or re.search(_AFTER_CODE, before):
        return True
    from verify.commands.names import names_a_tool

    return names_a_tool(before + after)
