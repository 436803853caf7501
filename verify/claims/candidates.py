"""Pick out, cheaply, the few lines of a note that could hold a claim.

Such a line has a word of success, and near it something that could have succeeded.
"""

import re

from verify.claims.cues import Line, lines_with, words_of_success

_CHECK = (
    r"test|specs?\b|spec\.|suite|lint|type(?:s\b|.?check| err|script)|buil[dt]|compil|ruff|mypy|tsc"
    r"|pyright|clippy|flake|rubocop|biome|tox\b|e2e|jest|mocha|playwright|cypress|analy[sz]"
    r"|pre-commit|prettier|fmt|format\w*+.check|bundles|assertions|examples|unit\b|integration|baseline|detekt"
    r"|shellcheck|e-check|phpstan|ts (?:err|check)|pruebas|тест|npm |yarn |bun |make |just |go vet"
    r"|cargo |mvn|gradle|(?:all|every\w*+) (?:\w++ )?(?:green|pass|clean|ok|succ)|pass\w{0,3}: ?\d"
    r"|테스트|스위트|린[트터팅]|정적|타입|빌드|컴파일|[测測][试試]|[单單][测測]"
    r"|[用案]例|回[归歸]|[静靜][态態的]"
    r"|[检檢]查|[构構]建|[编編][译譯]|建置|打包|校[验驗]|テスト|リン[トタ]"
    r"|[型プ](?:チェック|検査|エラー)|ビルド"
    r"|コンパイル|the command"
)
_MAY_FOLLOW_A_COUNT = r"pas|green|verde|grün|ün|通|[过過绿綠]|パス|合格|グ|통과|그린"
_UP_TO_A_SENTENCE = r"(?s).*(?:。|\n\n|[\w)`]\. )"
_BEFORE_A_VERDICT = r"[\W\d]*+(?:(?:result|status|outcome|all|both|every|[^\x00-\x7f]).{0,40})?"
_BEFORE, _AFTER = 120, 30
"""How far from a result its check may be, in characters."""
_LONGEST_COMMAND = 1000
_LONGEST_VERDICT = 80
"""The length of a line such as "All passed:", which speaks of the lines beside it."""


def candidate_lines(text: str) -> list[int]:
    lowered = text.lower()
    lines = lines_with(words_of_success(lowered))
    return [line.number for line in lines if _has_a_subject(lowered, line)]


def _has_a_subject(text: str, line: Line) -> bool:
    check = re.compile(_CHECK, re.ASCII)
    searched = 0
    for cue in line.cues:
        result = cue.start()
        start = max(_start_of_subject(text, line, result), searched)
        if check.search(text, start, min(cue.end() + _AFTER, line.end)):
            return True
        if _follows_a_subject(text, result):
            return True
        searched = result
    around = (max(line.start - _BEFORE, 0), line.end + _BEFORE)
    return _is_a_verdict(text, line) and check.search(text, *around) is not None


def _start_of_subject(text: str, line: Line, result: int) -> int:
    start = max(result - _BEFORE, 0)
    if "`" in text[max(result - 50, line.start) : result]:
        start = min(start, max(result - _LONGEST_COMMAND, line.start))
    if re.match(r" *+(?:[-*|#] |\d+\. )", text[line.start : line.start + 12]):
        start = max(start, line.start)
    earlier = re.compile(_UP_TO_A_SENTENCE).match(text, start, result)
    return earlier.end() if earlier else start


def _follows_a_subject(text: str, result: int) -> bool:
    """Whether a count, or code that may be a command, stands just before the result."""
    before = text[max(result - 16, 0) : result]
    if re.match(_MAY_FOLLOW_A_COUNT, text[result : result + 5]) and re.search(r"\d", before):
        return True
    code = re.search(r"(?<!`)`(?!`)\W*+(?:is |all )?$", before)
    if code is None or text[result] in "0/":
        return False
    end = result - len(before) + code.start()
    command = text[max(end - _BEFORE, 0) : end].rpartition("`")[2]
    return command.strip() == command and (" " in command or "/" in command)


def _is_a_verdict(text: str, line: Line) -> bool:
    """Whether it may be a heading over the checks, or a bare result under them."""
    words = text[line.start : line.end].strip()
    if words.rstrip("*").endswith((":", "：")) or words.startswith("#") or words.endswith("**"):
        return any(cue[0] not in "✅✔✓🟢" for cue in line.cues)
    before = text[line.start : line.cues[0].start()]
    return len(words) <= _LONGEST_VERDICT and re.fullmatch(_BEFORE_A_VERDICT, before) is not None
