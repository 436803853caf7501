"""Claims made by pasting a passing run into a code block."""

import posixpath
import re
from collections.abc import Iterator

from scanner.text.markdown import Fence
from verify.claims.markup import kinds_of_command, mark
from verify.claims.pages import Page
from verify.claims.phrases import phrases_for
from verify.claims.sentences import Sentence, read
from verify.claims.statements import Statement, statements_in
from verify.run.results.printed import summarise

_TERMINAL = (
    *("", "text", "txt", "plain", "console", "log", "output"),
    *("sh", "bash", "shell", "zsh", "powershell", "pwsh", "cmd"),
)
_BEFORE_A_RESULT = r"[^a-z]*+(?:all |pass(?:ed)?: )?[^a-z]*+"
_LONGEST_SUMMARY = 15
"""A block of more lines than this, with no command, is output rather than a list of results."""


def pasted_runs(page: Page, fence: Fence) -> Iterator[tuple[int, Statement]]:
    """Each passing run in ``fence``, with the line that says so."""
    if fence.language not in _TERMINAL or page.is_planned(fence.first) or _is_quoted(page, fence):
        return
    commands = page.commands_in(fence)
    starts = sorted({fence.first, *commands})
    for start, end in zip(starts, [*starts[1:], fence.last], strict=True):
        command = commands.get(start)
        output = page.lines[start + 1 : end]
        summary = summarise("\n".join(output))
        if not command and summary.green is not False and not summary.count:
            yield from _written_results(page, range(start + 1, end))
        if summary.green and summary.count != 0:
            kind = "tests" if summary.count else kinds_of_command(command)[0] if command else None
            yield (
                _summary_line(page, start, end, summary.count),
                Statement(kind, summary.count, command),
            )
        elif command and summary.green is None:
            remark = " ".join([page.lines[start].partition(command)[2], *output[:1]]).strip("# ")
            found = statements_in(read(f"`{command}` {remark[:200]}"))
            yield from ((start, statement) for statement in found if statement.command)


def folder_entered(page: Page, line: int, command: str) -> str | None:
    """Where the `cd` lines before ``command`` lead, in the code block at or beside ``line``."""
    for index in (line, page.neighbour(line, -1), page.neighbour(line, 1)):
        fence = None if index is None else page.fence_at(index)
        places = [i for i, c in page.commands_in(fence).items() if c == command] if fence else []
        if fence and places:
            folder = "."
            last = max((place for place in places if place <= line), default=places[0])
            for earlier in page.lines[fence.first : last]:
                if target := re.match(r"\s*+(?:\$ )?cd ([\w./-]++)\s*+(?:$|#|&&)", earlier):
                    folder = posixpath.normpath(posixpath.join(folder, target[1]))
            return None if folder == "." else folder
    return None


def _written_results(page: Page, lines: range) -> Iterator[tuple[int, Statement]]:
    """Lines such as "lint: clean", which a note puts in a block to align them."""
    for line in lines if len(lines) <= _LONGEST_SUMMARY else ():
        sentence = read(page.lines[line][:200])
        if _is_a_result_line(sentence):
            yield from ((line, found) for found in statements_in(sentence) if found.kind)


def _is_a_result_line(sentence: Sentence) -> bool:
    """Whether it begins with its check, or with a label that ends in one."""
    if not sentence.checks:
        return False
    check = sentence.checks[0]
    before, after = sentence.text[: check.start], sentence.text[check.end :]
    is_label = after.startswith(":") and re.fullmatch(r"[\w +-]*+", before)
    return bool(is_label or re.fullmatch(_BEFORE_A_RESULT, before))


def _summary_line(page: Page, start: int, end: int, count: int | None) -> int:
    filled = [index for index in range(start + 1, end) if page.lines[index].strip()]
    counted = [index for index in filled if re.search(rf"\b{count}\b", page.lines[index])]
    return (counted or filled)[-1]


def _is_quoted(page: Page, fence: Fence) -> bool:
    before = page.neighbour(fence.first, -1)
    lead = "" if before is None else mark(page.lines[before][-200:]).text.rpartition(". ")[2]
    is_unreal = lead.endswith(":") and phrases_for(lead).unreal_before.search(lead)
    return bool(is_unreal) or page.is_retracted(fence.last)
