"""Claims made by pasting a passing run into a code block. Lines are counted from its fence."""

import posixpath
import re
from collections.abc import Iterator

from scanner.proofs import Kind
from verify.claims.pages import Block
from verify.claims.sentences import read
from verify.claims.statements import Statement, statements_in
from verify.commands.names import is_command
from verify.run.results.printed import summarise

_TERMINAL = r"|te?xt|plain|console|log|output|(?:ba|z|pw)?sh|(?:power)?shell|cmd"
_REMARK = r"(?<!\s)(?:\s++(?:#|→|->|=>|[—–✅✔✓])|\s{2,}+(?i:pass|ok\b|clean|green|\d|\()).*$"
_OUTPUT = r"^(?:[>#]|\S*:\s|\S++ \.{3}|\S+\.py [.sxFE])| v\d++\.\d|[a-z]\.{3}$| compiled "
_LONGEST_SUMMARY = 15
"""A block of more lines than this, with no command, is output rather than a list of results."""


def commands_in(block: Block) -> dict[int, str]:
    commands, index = {}, 1
    for line in re.split(r"(?<!\\)\n", "\n".join(block.lines[1:200])):
        code = re.sub(r"^\s*+(?:\([\w.-]+\) )?[$%❯] ", "", line[:1000])
        code = re.sub(_REMARK, "", code).strip()
        if not re.search(_OUTPUT, code) and is_command(code):
            commands[index] = code
        index += line.count("\n") + 1
    return commands


def pasted_runs(block: Block) -> Iterator[tuple[int, Statement]]:
    """Yield each passing run, with the line that says so."""
    lead, lines = read(block.lead_in), block.lines
    if not re.fullmatch(_TERMINAL, lines[0].lower()) or re.search(lead.phrases.frame, lead.text):
        return
    commands = commands_in(block)
    starts = sorted({0, *commands})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        command, output = commands.get(start), range(start + 1, end)
        summary = summarise("\n".join(lines[start + 1 : end]))
        is_written = not command and summary.green is not False and not summary.count
        if is_written and len(output) <= _LONGEST_SUMMARY:
            yield from ((line, one) for line in output for one in _written_results(lines[line]))
        if summary.green and summary.count != 0:
            counted = [line for line in output if re.search(rf"\b{summary.count}\b", lines[line])]
            kind: Kind | None = "tests" if summary.count else None
            yield (counted or output)[-1], Statement(kind, summary.count, command)
        elif command and summary.green is None:
            remark = lines[start].partition(command)[2] or "".join(lines[start + 1 : end][:1])
            found = statements_in(read(f"`{command}` {remark.strip('# ')[:200]}"))
            yield from ((start, statement) for statement in found if statement.command)


def _written_results(line: str) -> list[Statement]:
    """Read a line such as "lint: clean", which a note puts in a block to align it."""
    sentence = read(line[:200])
    for check in sentence.checks[:1]:
        before, after = sentence.text[: check.start], sentence.text[check.end :]
        is_label = after.startswith(":") and re.fullmatch(r"[\w +-]*+", before)
        if is_label or re.fullmatch(r"[^a-z]*+(?:all |pass(?:ed)?: )?[^a-z]*+", before):
            return [statement for statement in statements_in(sentence) if statement.kind]
    return []


def folder_entered(block: Block, line: int, command: str) -> str | None:
    """Return where the `cd` lines lead that come before ``command``, at or before ``line``."""
    places = [index for index, found in commands_in(block).items() if found == command]
    folder = "."
    last = max((place for place in places if place <= line), default=min(places, default=0))
    for earlier in block.lines[:last]:
        if target := re.match(r"\s*+(?:\$ )?cd ([\w./-]++)\s*+(?:$|#|&&)", earlier):
            folder = posixpath.normpath(posixpath.join(folder, target[1]))
    return None if folder == "." else folder
