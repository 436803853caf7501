"""Warn a session that is about to edit a file which another live one has just edited."""

import os
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from mesh.briefing.notices import Notice, Rank
from mesh.events import ToolCall, ToolFinished, ToolRequested
from mesh.hook_context import HookContext
from mesh.runtime.home import Home
from mesh.runtime.sessions import find_session, pid_of
from scanner.contracts.deadlines import describe_span
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.text.quote import inert


def note_edit(hook: HookContext, event: ToolFinished) -> None:
    if event.result.succeeded:
        for marker in _markers(hook, event.call).values():
            write_atomically(marker, hook.session.client)


def warn_of_collision(hook: HookContext, event: ToolRequested) -> Iterator[Notice]:
    longest = timedelta(minutes=hook.settings.delivery.collision_minutes)
    for file, marker in _markers(hook, event.call).items():
        if not marker.exists():
            continue
        client = marker.read_text(encoding="utf-8")
        age = hook.now - datetime.fromtimestamp(marker.stat().st_mtime, hook.now.tzinfo)
        if client == hook.session.client or age > longest:
            continue
        other = find_session(hook.workspace.home, client)
        if dialog := hook.workspace.state.directory.get(other.dialog if other else None):
            text = (
                f"Another live session ({inert(dialog.name)}, pid {pid_of(client)}) edited "
                f"{inert(file)} {describe_span(age)} ago. Read it again before you go on."
            )
            yield Notice(f"collision:{marker.name}", client, Rank.CONTRACT, text)


def last_editor(home: Home, file: str) -> str | None:
    try:
        return _marker(home, file).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return None


def _marker(home: Home, file: str) -> Path:
    return home.run / "edits" / short_hash(file, length=16)


def _markers(hook: HookContext, call: ToolCall) -> dict[str, Path]:
    """Return, for each edited file of the checkout, the file that says who edited it last."""
    markers = {}
    for file in call.edited:
        real = os.path.realpath(file)
        if real.startswith(hook.dialog.checkout + os.sep):
            markers[file] = _marker(hook.workspace.home, real)
    return markers
