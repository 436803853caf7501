"""Warn a session that is about to edit a file which another live one has just edited."""

import os
from datetime import timedelta
from pathlib import Path

from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from mesh.runtime.sessions import find_session
from scanner.contracts.deadlines import describe_span
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.text.quote import inert


def note_edit(turn: HookContext) -> None:
    if marker := _marker(turn):
        write_atomically(marker, str(turn.session.pid))


def warn_of_collision(turn: HookContext) -> None:
    marker = _marker(turn)
    if not marker or not marker.exists():
        return
    pid = int(marker.read_bytes())
    age = turn.now - turn.now.fromtimestamp(marker.stat().st_mtime, turn.now.tzinfo)
    if pid == turn.session.pid or age > timedelta(minutes=turn.settings.delivery.collision_minutes):
        return
    other = find_session(turn.workspace.home, pid)
    if dialog := turn.workspace.state.directory.get(other.dialog if other else None):
        text = (
            f"Another live session ({inert(dialog.name)}, pid {pid}) edited "
            f"{inert(turn.edited_file)} {describe_span(age)} ago. Read it again before you go on."
        )
        turn.tell(Notice(f"collision:{marker.name}", str(pid), Rank.CONTRACT, text))


def _marker(turn: HookContext) -> Path | None:
    file = turn.edited_file and os.path.realpath(turn.edited_file)
    if not file.startswith(turn.dialog.checkout + os.sep):
        return None
    return turn.workspace.home.run / "edits" / short_hash(file, length=16)
