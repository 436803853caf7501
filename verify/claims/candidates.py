"""Pick out, cheaply, the few lines of a note that could hold a claim."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from verify.claims.phrases import cues_for, first_cue

_CHECK = re.compile(
    r"test|specs?\b|spec\.|suite|lint|type(?:s\b|.?check| err|script)|buil[dt]|compil|ruff|mypy|tsc"
    r"|pyright|clippy|flake|rubocop|biome|tox\b|e2e|jest|mocha|playwright|cypress|analy[sz]"
    r"|prettier|fmt|format\w*+.check|bundles|assertions|examples|unit\b|integration|baseline|detekt"
    r"|shellcheck|e-check|phpstan|ts (?:err|check)|pruebas|тест|npm |yarn |bun |make |just |go vet"
    r"|cargo |mvn|gradle|(?:all|every\w*+) (?:\w++ )?(?:green|pass|clean|ok|succ)|pass\w{0,3}: ?\d"
    r"|테스트|스위트|린[트터팅]|정적|타입|빌드|컴파일|[测測][试試]|[单單][测測]"
    r"|[用案]例|回[归歸]|[静靜][态態的]"
    r"|[检檢]查|[构構]建|[编編][译譯]|建置|打包|校[验驗]|テスト|リン[トタ]"
    r"|[型プ](?:チェック|検査|エラー)|ビルド"
    r"|コンパイル",
    re.ASCII,
)
_MAY_FOLLOW_A_COUNT = r"pas|green|verde|grün|通|[过過绿綠]|パス|合格|グ|통과|그린"
_BEFORE, _AFTER = 120, 50
"""How far from a result its check may be, in characters."""
_LONGEST_COMMAND = 1000
_LONGEST_VERDICT = 80
"""The length of a line such as "All passed:", which speaks of the lines beside it."""


def candidate_lines(text: str) -> list[int]:
    lowered = text.lower()
    results = sorted(found.start() for cue in cues_for(lowered) for found in cue.finditer(lowered))
    lines, line, previous = [], 0, 0
    for start, end, places in _by_line(lowered, results):
        if _has_a_subject(lowered, start, end, places):
            line += lowered.count("\n", previous, start)
            previous = start
            lines.append(line)
    return lines


def may_claim(sentence: str) -> bool:
    return first_cue(sentence.lower()) is not None


def _by_line(text: str, places: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    """The start and end of each line that holds some of the sorted ``places``, and those."""
    index = 0
    while index < len(places):
        start = text.rfind("\n", 0, places[index]) + 1
        end = text.find("\n", places[index])
        end = len(text) if end < 0 else end
        following = bisect_right(places, end)
        yield start, end, places[index:following]
        index = following


def _has_a_subject(text: str, start: int, end: int, results: list[int]) -> bool:
    searched = 0
    for result in results:
        near = max(result - _BEFORE, 0)
        if "`" in text[max(result - _AFTER, start) : result]:
            near = min(near, max(result - _LONGEST_COMMAND, start))
        elif _starts_a_block(text, start):
            near = max(near, start)
        near = max(near, text.rfind("。", near, result), text.rfind("\n\n", near, result))
        if _CHECK.search(text, max(near, searched), min(result + _AFTER, end)):
            return True
        searched = result
        if _follows_a_subject(text, result):
            return True
    line = text[start:end].strip()
    is_label = line.rstrip("*").endswith((":", "：")) or line.startswith("#")
    if len(line) > _LONGEST_VERDICT and not is_label:
        return False
    is_verdict = is_label or line.endswith("**") or len(re.findall(r"[^\W\d]++", line)) <= 7
    around = (max(start - _BEFORE, 0), end + _BEFORE)
    return is_verdict and _CHECK.search(text, *around) is not None


def _starts_a_block(text: str, start: int) -> bool:
    return re.match(r" *+(?:[-*|#] |\d+\. )", text[start : start + 12]) is not None


def _follows_a_subject(text: str, result: int) -> bool:
    """Whether a count, or code that may be a command, stands just before the result."""
    before = text[max(result - 16, 0) : result]
    if re.match(_MAY_FOLLOW_A_COUNT, text[result : result + 5]) and re.search(r"\d", before):
        return True
    return (
        re.search(r"(?<!`)`(?!`)\W*+(?:is |all )?$", before) is not None
        and text[result] not in "0/"
    )
