"""Claims made by pasting a passing run into a code block."""

import re
from collections.abc import Iterator

from scanner.notes.markdown import Fence
from verify.claims.markup import mark
from verify.claims.pages import Page
from verify.claims.phrases import phrases_for
from verify.claims.statements import Statement, statements
from verify.commands.kinds import kinds_of_line
from verify.counts.printed import summarise

_TERMINAL = ("", "text", "txt", "plain", "console", "sh", "bash", "shell", "zsh", "log", "output")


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
        if summary.green and summary.count != 0:
            kind = "tests" if summary.count else kinds_of_line(command)[0] if command else None
            yield (
                _summary_line(page, start, end, summary.count),
                Statement(kind, summary.count, command),
            )
        elif command and summary.green is None:
            remark = " ".join([page.lines[start].partition(" #")[2], *output[:1]]).strip("# ")
            if found := next(statements(mark(f"`{command}` {remark[:200]}")), None):
                yield start, found


def _summary_line(page: Page, start: int, end: int, count: int | None) -> int:
    filled = [index for index in range(start + 1, end) if page.lines[index].strip()]
    counted = [index for index in filled if re.search(rf"\b{count}\b", page.lines[index])]
    return (counted or filled)[-1]


def _is_quoted(page: Page, fence: Fence) -> bool:
    before = page.neighbour(fence.first, -1)
    lead = "" if before is None else mark(page.lines[before][-200:]).text.rpartition(". ")[2]
    is_unreal = lead.endswith(":") and phrases_for(lead).unreal_before.search(lead)
    return bool(is_unreal) or page.is_retracted(fence.last)
