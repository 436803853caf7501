"""What all commands share: opening the workspace, and printing text that stays text."""

import json
import os
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

import typer

from mesh.reconcile import reconcile
from mesh.runtime.home import Home
from mesh.workspace import Workspace, now
from scanner.errors import Busy
from scanner.text.quote import one_line, printable
from verify.run.watchers import watched_by

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

COLOURS = {
    "verified": "green",
    "done": "green",
    "strong": "green",
    "live": "green",
    "refuted": "red",
    "overdue": "red",
    "held": "yellow",
    "stale": "yellow",
    "unverifiable": "yellow",
    "problem": "yellow",
}
_SLOW_SCAN = 1000
_FIRST_WORD_SECONDS = 10
_NEXT_WORD_SECONDS = 30


def open_workspace(*, scan: bool = True) -> Workspace:
    """Return the workspace with the files as they are now, whether or not a daemon runs."""
    from mesh.runtime import processes

    workspace = Workspace(Home.locate(), patience=3)
    for problem in workspace.source(None).problems:
        warn(str(problem))
    if scan:
        try:
            _catch_up(workspace)
        except Busy:
            processes.end_frozen(workspace.home)
            workspace = Workspace(workspace.home)
            _catch_up(workspace)
    workspace.patience = 30
    return workspace


def say(text: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    print(paint(printable(text), colour, bold=bold))


def warn(text: str) -> None:
    print(f"mesh: {printable(text)}", file=sys.stderr)


def emit(data: dict[str, Any]) -> None:
    text = json.dumps(data, default=_spelled, ensure_ascii=False)
    # Some characters that JSON leaves bare, such as U+009B, can drive a terminal.
    print(text if text.isprintable() else json.dumps(data, default=_spelled), flush=True)


def table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Print aligned columns. A cell that is a status or a verdict takes its colour."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            paint(cell, COLOURS.get(cell.partition(" ")[0])) + " " * (width - _width(cell))
            for cell, width in zip(row, widths, strict=True)
        )
        print(indent + "  ".join(padded).rstrip())


def paint(text: str, colour: str | None, *, bold: bool = False) -> str:
    is_plain = not (colour or bold) or os.environ.get("NO_COLOR") or not sys.stdout.isatty()
    return text if is_plain else typer.style(text, fg=colour, bold=bold or None)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def working(message: str) -> Iterator[Callable[[str], None]]:
    """Show how a run is getting on: in a spinner at a terminal, else in a line now and then.

    The value shows a step of the caller's own.
    """
    began = time.monotonic()
    next_word = began + _FIRST_WORD_SECONDS

    def progress(step: str) -> str:
        return one_line(f"{message}: {step} ({time.monotonic() - began:.0f} s)")

    def print_line(step: str) -> None:
        nonlocal next_word
        if time.monotonic() > next_word:
            next_word = time.monotonic() + _NEXT_WORD_SECONDS
            print(progress(step), file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        with watched_by(print_line):
            yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with (
        Console(stderr=True).status(Text(one_line(message))) as spinner,
        watched_by(lambda step: spinner.update(Text(progress(step)))),
    ):
        yield lambda text: spinner.update(Text(one_line(text)))


def _catch_up(workspace: Workspace) -> None:
    def progress(done: int, total: int) -> None:
        if total >= _SLOW_SCAN and sys.stderr.isatty():
            end = "\r" if done < total else "\r\x1b[K"
            print(f"Reading notes: {done:,} of {total:,}", end=end, file=sys.stderr, flush=True)

    workspace.scan(progress)
    reconcile(workspace, now())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _spelled(value: object) -> str:
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else str(value)
