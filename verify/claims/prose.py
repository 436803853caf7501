"""Find the claims that a note makes in prose."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scanner.errors import BadInput
from scanner.proofs import Claim, Kind
from verify.claims.markup import mark
from verify.claims.pages import Page
from verify.claims.phrases import cues_for, phrases_for
from verify.claims.statements import Statement, statements
from verify.claims.transcripts import pasted_runs
from verify.commands.kinds import kinds_of_line

_EXCERPT = 160
_LONGEST_PASSAGE = 4000
_SAME_STATEMENT = 8
"""How many lines apart a sentence and the output that it introduces may be."""
# Two cheap tests spare most lines the phrases: "password", "cleanup" and "path" are common words.
_NAMES_A_RESULT = (
    r"(?a)\b(?:pass(?:e[sd]|ing)?|green|clean(?:ly)?|ok|happy|succe\w+|fine|rc|zero|without|finished|built)\b"
    r"|nothing|none of|no longer [fc]|no tests? |builds|compiles|type-?checks|all good|-free|works"
    r"|\d ?/ ?\d|\dpass|\bexit\D{0,20}0"
    r"|\b(?:no|0) (?:\w+ )?(?:err|iss|prob|warn|fail|find|viol|off|compl|red)"
    r"|[:→>] ?(?:0|none)\b|[✅✔✓🟢过過绿綠净淨緑通]|[가-힣]|成功|正常|合格|リーン|ゼロ|0 ?件"
    r"|パス(?![のをがはにとでもァ-ヶ一-龥])|パス(?:を確|済|確認|で[すし]|にな)"
    r"|(?:ー|指摘|警告|問題|違反|失敗)[はも]? ?(?:なし|無し|ありません)"
    r"|[没沒无無零]|でした|問題なく"
)
_NAMES_A_CHECK = (
    r"test|spec|suite|lint|type|buil|compil|ruff|mypy|tsc|pyright|clippy|flake8|rubocop|biome|tox"
    r"|check|e2e|jest|mocha|playwright|cypress|analysis|make|vet|verify|\d ?(?:pass|green)|all "
    r"|every|pass\w{0,3}: ?\d|` |\d/\d|[테스린타빌컴정개건测測单單用静靜代类類型构構编編建打个個]"
    r"|[条條项項件]|テスト|リン[トタ]|タイプ|ビルド|コンパイル|ケース"
)


def find_claims(text: str, limit: int = 1000) -> list[Claim]:
    """The prose claims of a whole note, in order. Raises `BadInput` past ``limit``."""
    candidates = _candidate_lines(text)
    claims: list[Claim] = []
    for claim in _claims(Page(text), candidates) if candidates else ():
        if claims and (joined := _joined(claims[-1], claim)):
            claims[-1] = joined
        else:
            claims.append(claim)
        if len(claims) > limit:
            raise BadInput(f"more than {limit:,} claims. Split the note, or raise its limit.")
    return claims


def _candidate_lines(text: str) -> list[int]:
    lowered = text.lower()
    starts = set()
    for cue in cues_for(lowered):
        position = lowered.find(cue)
        while position >= 0:
            starts.add(lowered.rfind("\n", 0, position + 1) + 1)
            end = lowered.find("\n", position + 1)
            position = lowered.find(cue, end) if end >= 0 else -1
    lines, line, previous = [], 0, 0
    for start in sorted(starts):
        end = lowered.find("\n", start)
        if not re.search(_NAMES_A_RESULT, lowered[start : end if end >= 0 else None]):
            continue
        line += lowered.count("\n", previous, start)
        previous = start
        lines.append(line)
    return lines


def _claims(page: Page, candidates: list[int]) -> Iterator[Claim]:
    done = -1
    for index in candidates:
        if index <= done:
            continue
        if fence := page.fences.get(index):
            lines = range(fence.first, fence.last + 1)
            found = list(pasted_runs(page, fence))
        else:
            lines = page.passage(index)
            lines = range(max(lines.start, done + 1), lines.stop)
            found = [(index, statement) for statement in _said_in(page, lines)]
        done = lines[-1]
        for line, statement in dict.fromkeys(found):
            command = statement.command or _command_near(page, lines, statement.kind)
            if kind := statement.kind or (kinds_of_line(command)[0] if command else None):
                yield Claim(_excerpt(page.lines[line]), line + 1, kind, command, statement.count)


def _said_in(page: Page, lines: range) -> list[Statement]:
    passage = " ".join(page.lines[index].strip() for index in lines)
    if not re.search(_NAMES_A_CHECK, passage.lower()):
        return []
    found = [statement for piece in _pieces(passage) for statement in statements(mark(piece))]
    return [] if not found or page.is_planned(lines[0]) or page.is_retracted(lines[-1]) else found


def _pieces(passage: str) -> Iterator[str]:
    """Cut a huge line between sentences, so that no pattern sees more than it can in good time."""
    start = 0
    while len(passage) - start > _LONGEST_PASSAGE:
        limit = start + _LONGEST_PASSAGE
        end = passage.rfind(". ", start + _LONGEST_PASSAGE // 2, limit) + 1 or limit
        yield passage[start:end]
        start = end
    yield passage[start:]


def _command_near(page: Page, lines: range, kind: Kind | None) -> str | None:
    """A command of the right kind in the passage, on the line before or after, or in a block."""
    nearby = [] if lines[0] in page.fences else [c for i in lines for c in _named(page, i)]
    for other in (page.neighbour(lines[0], -1), page.neighbour(lines[-1], 1)):
        if other is None:
            continue
        if fence := page.fences.get(other):
            nearby += page.commands_in(fence).values()
        elif not _has_own_result(page.lines[other]) and not page.is_planned(other):
            nearby += _named(page, other)
    return next((c for c in nearby if kind is None or kind in kinds_of_line(c)), None)


def _named(page: Page, index: int) -> tuple[str, ...]:
    return mark(page.lines[index][:_LONGEST_PASSAGE]).commands


def _has_own_result(line: str) -> bool:
    marked = mark(line[:_LONGEST_PASSAGE])
    return bool(phrases_for(marked.text).failure.search(marked.text)) or any(statements(marked))


def _joined(first: Claim, second: Claim) -> Claim | None:
    """One claim, if the second only repeats the first."""
    is_near = second.line - first.line <= (_SAME_STATEMENT if first.command else 0)
    if not is_near or (first.kind, first.command) != (second.kind, second.command):
        return None
    if first.claimed and second.claimed and first.claimed != second.claimed:
        return None
    return replace(first, claimed=first.claimed or second.claimed)


def _excerpt(line: str) -> str:
    text = " ".join(re.sub(r"^(?:[\s>#]|[-*+] |\[[xX]\])*+", "", line).split())
    if len(text) <= _EXCERPT:
        return text
    lowered = text.lower()
    cue = min((at for cue in cues_for(text) if (at := lowered.find(cue)) >= 0), default=0)
    start = max(min(cue - _EXCERPT // 2, len(text) - _EXCERPT), 0)
    # Whole words only: half of a secret would no longer be recognised and masked.
    words = text[start : start + _EXCERPT].split(" ")
    kept = words[bool(start) : -1 if start + _EXCERPT < len(text) else None] or words
    return "…" * bool(start) + " ".join(kept) + "…" * (start + _EXCERPT < len(text))
