"""A worktree that is removed and made again is the same dialog, but often a new job."""

from datetime import datetime
from pathlib import Path

from scanner.dialogs.checkouts import made_at
from scanner.dialogs.directory import Dialog

FOR_AN_EARLIER_WORKTREE = (
    "It was meant for an earlier worktree of this name, so don't act on it unless your user asks."
)
# File times come from a coarser clock than ours.
_TICK_SECONDS = 0.02


def is_for_an_earlier_worktree(dialog: Dialog, written: datetime) -> bool:
    if dialog.is_main or dialog.host or written < datetime.fromisoformat(dialog.joined):
        return False
    made = made_at(Path(dialog.checkout))
    return made is not None and written.timestamp() < made - _TICK_SECONDS
