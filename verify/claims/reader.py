"""Read the blocks of a note that may hold a claim, each in its place on the page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from scanner.errors import BadInput
from scanner.proofs import Claim
from verify.claims import places
from verify.claims.languages import cues_in
from verify.claims.lists import listed_checks
from verify.claims.pages import Block, blocks_around
from verify.claims.sentences import BULLET, QUOTED, blank_remarks, read, split
from verify.claims.statements import Statement, statements_in
from verify.claims.transcripts import commands_in, folder_entered, pasted_runs
from verify.commands.names import kinds_of_command

_NEAREST_SENTENCES = 3
_WORDS_AROUND_A_COMMAND = 4
_LONGEST_EXCERPT = 160
_LINES_OF_A_REPORT = 8
_ONLY_A_COUNT = r"(?i)\W*+(?:(?:(?:\w++ )?(?:results?|output)|all)\W++)?\d"


@dataclass(frozen=True, slots=True)
class _Said:
    statement: Statement
    block: Block
    line: int
    """Within its block."""
    words: str
    context: str
    """The sentence or line that holds its command."""


def read_claims(text: str, lines: set[int], limit: int) -> list[Claim]:
    found: list[tuple[Claim, Block]] = []
    for block in blocks_around(text, lines):
        for said in _said_in(block):
            is_retracted = block.next and not block.next.is_item and _takes_back(block.next.text)
            if is_retracted or block.is_planned:
                break
            if said.statement.kind or said.statement.command:
                _add(said, found)
            if len(found) > limit:
                raise BadInput(f"more than {limit:,} claims. Split the note, or raise its limit.")
    return sorted((claim for claim, _ in found), key=lambda claim: claim.line)


def _said_in(block: Block) -> Iterator[_Said]:
    if block.is_code:
        for line, statement in pasted_runs(block):
            yield _with_nearby_command(_Said(statement, block, line, block.lines[line], ""), [])
        return
    listed = list(listed_checks(block)) if block.is_label or len(block.text) < 200 else []
    sentences = list(split(block.text))
    sources = [source for _, source in sentences]
    for number, (offset, source) in enumerate(sentences):
        found = statements_in(read(source)) if len(sources) == 1 or cues_in(source.lower()) else []
        before = sources[max(number - _NEAREST_SENTENCES, 0) : number]
        after = sources[number + 1 : number + 1 + _NEAREST_SENTENCES]
        # "All green:" adds nothing to the checks that it stands for.
        for statement in (one for one in found if one.kind or not listed):
            if after and _takes_back(after[0]):
                break
            line = _line_of(statement.position, offset, block)
            said = _Said(statement, block, line, _part_of(source, statement.position), source)
            is_alone = sum(other.kind == statement.kind for other in found) == 1
            yield _with_nearby_command(said, [*reversed(before), *after]) if is_alone else said
    for item, line, statement in listed:
        yield _Said(statement, item, line, item.lines[line], item.lines[line])


def _takes_back(source: str) -> bool:
    sentence = read(source.partition(". ")[0][:300])
    return re.search(sentence.phrases.retraction, sentence.text) is not None


def _line_of(position: int, offset: int, block: Block) -> int:
    end = 0
    for index, line in enumerate(block.lines[:-1]):
        end += len(line.strip()) + 1
        if end > offset and len(read(block.text[offset:end]).text) > position:
            return index
    return len(block.lines) - 1


def _part_of(source: str, position: int) -> str:
    """Return the words between the semicolons on either side of ``position``."""
    number = blank_remarks(read(source).text)[:position].count(";")
    plain = re.sub(QUOTED, lambda quoted: " " * len(quoted[0]), source)
    plain = blank_remarks(plain.translate(str.maketrans("；（）", ";()")))
    ends = [-1, *(found.start() for found in re.finditer(";", plain)), len(source)]
    return source[ends[number] + 1 : ends[number + 1]].strip() if number + 1 < len(ends) else source


def _with_nearby_command(said: _Said, sentences: list[str]) -> _Said:
    """Lend a command of the right kind: from ``sentences``, or from a block beside its own."""
    statement = said.statement
    for context, commands in () if statement.command else _lenders(said, sentences):
        suited = [one for one in commands if statement.kind in (None, *kinds_of_command(one))]
        own = set(re.findall(r"\w++", said.words.lower())) - {"test", "tests", "run"}
        named = [one for one in suited if own.intersection(re.findall(r"\w++", one))]
        if suited := named or suited:
            # The count may be the sum of several runs.
            count = statement.count if len(set(suited)) == 1 else None
            lent = replace(statement, command=suited[0], count=count)
            return replace(said, statement=lent, context=context)
    return said


def _lenders(said: _Said, sentences: list[str]) -> Iterator[tuple[str, list[str]]]:
    block = said.block
    for source in sentences:
        yield source, _spare_commands(source, bool(re.match(_ONLY_A_COUNT, said.words)))
    for other in (block.previous, block.next):
        if other is None or other.is_planned or (other is block.next and other.is_heading):
            continue
        if other.is_code:
            yield "", list(commands_in(other).values())
            continue
        # A neighbour lends its command only if one introduces the other, or it says little else.
        first, second = sorted((block, other), key=lambda one: one.first)
        is_introduced = second.parent is first and (first.is_label or first.is_item)
        is_next_line = first.first + len(first.lines) == second.first and not second.is_item
        is_close = (is_introduced or is_next_line) and not first.is_heading and not second.cells
        words = re.findall(r"[a-z]++|[^\W -~]{1,3}", read(other.text[:300]).text)
        if is_close or len(words) <= _WORDS_AROUND_A_COMMAND:
            others = (list(block.children()) if other is block.next else []) or [other]
            yield other.text, [one for item in others for one in _spare_commands(item.text)]


def _spare_commands(source: str, may_have_passed: bool = False) -> list[str]:
    """Return the commands in ``source``, unless it gives them a result of their own."""
    sentence = read(source)
    commands = [check.command for check in sentence.checks if check.command]
    if not commands or re.search(sentence.phrases.failure, sentence.text):
        return []
    if any(result.count or not may_have_passed for result in statements_in(sentence)):
        return []
    # In a long sentence, a command without backticks is more often a topic than a run.
    return [command for command in commands if len(source) <= 80 or f"{command}`" in source]


def _add(said: _Said, found: list[tuple[Claim, Block]]) -> None:
    """Add its claim, or fold that into a recent one which it repeats."""
    claim = _claim(said)
    for index, (first, block) in reversed(list(enumerate(found))[-4:]):
        if _repeats(first, block, claim, said.block):
            kept = claim if claim.command and not first.command else first
            count, cwd = first.claimed or claim.claimed, first.cwd or claim.cwd
            commit = first.commit or claim.commit
            found[index] = replace(kept, claimed=count, cwd=cwd, commit=commit), block
            return
    found.append((claim, said.block))


def _repeats(first: Claim, over: Block, second: Claim, block: Block) -> bool:
    details = [(claim.claimed, claim.cwd, claim.commit) for claim in (first, second)]
    disagree = any(one and other and one != other for one, other in zip(*details, strict=True))
    if first.kind != second.kind or disagree:
        return False
    if first.command and second.command:
        is_near = (
            abs(second.line - first.line) <= _LINES_OF_A_REPORT and over.heading == block.heading
        )
        return is_near and (first.command, first.cwd) == (second.command, second.cwd)
    if block is over.next:
        is_its_detail = block.is_code or (second.command and not first.claimed)
        is_its_count = not first.claimed and re.match(rf"{_ONLY_A_COUNT}\S* passed", second.text)
        return bool((over.is_label and is_its_detail) or is_its_count)
    if first.line != second.line or second.command or first.is_partial != second.is_partial:
        return False
    # Two sentences may each be about other tests.
    is_specific = first.is_partial or first.command or first.kind == "lint"
    return first.text == second.text or not is_specific


def _claim(said: _Said) -> Claim:
    statement, block, command, cwd = said.statement, said.block, said.statement.command, None
    beside = None
    if command and (prefixed := re.fullmatch(r"([\w./-]+)/ (.+)", command)):
        cwd, command = prefixed.groups()
    elif command and not command.startswith("cd "):
        cwd = _folder(command, said)
        label = block.lead_in or block.heading
        beside = None if cwd else places.names_before(command, said.context, label)
    return Claim(
        text=excerpt(said.words),
        line=block.first + said.line + 1,
        kind=statement.kind or kinds_of_command(command or "")[0],
        command=command,
        claimed=statement.count,
        cwd=cwd,
        commit=places.commit_of(said.words, block),
        is_partial=statement.is_partial,
        beside=beside,
    )


def _folder(command: str, said: _Said) -> str | None:
    folder = places.folder_beside(command, re.sub(BULLET, "", said.context))
    for block in (said.block, said.block.previous, said.block.next):
        if not folder and block and block.is_code:
            folder = folder_entered(block, said.line, command)
    return folder or places.folder_over(said.block)


def excerpt(words: str) -> str:
    """Shorten the words of a claim for display."""
    text = " ".join(re.sub(BULLET, "", words).split())
    if len(text) <= _LONGEST_EXCERPT:
        return text
    cue = next((found.start() for found in cues_in(text.lower())), 0)
    start = max(min(cue - _LONGEST_EXCERPT // 2, len(text) - _LONGEST_EXCERPT), 0)
    is_cut_short = start + _LONGEST_EXCERPT < len(text)
    # Whole words only: half of a secret would no longer be recognised and masked.
    pieces = text[start : start + _LONGEST_EXCERPT].split(" ")
    kept = pieces[bool(start) : -1 if is_cut_short else None] or pieces
    return "…" * bool(start) + " ".join(kept) + "…" * is_cut_short
