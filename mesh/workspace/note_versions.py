"""Tell a note that Git put there from one that somebody wrote."""

import os
from pathlib import Path

from scanner.dialogs.checkouts import locate
from scanner.git import git
from scanner.notes.note import Note


def came_from_git(note: Note) -> bool:
    """Whether it had been committed like this before the file was last written."""
    place = locate(Path(note.file).parent)
    if not place.is_git:
        return False
    checkout = Path(place.checkout)
    try:
        blob = git(checkout, os.environ, "hash-object", "--no-filters", "--", note.file).strip()
        options = ("--all", "--format=%ct", "--no-patch", f"--find-object={blob}")
        times = git(checkout, os.environ, "log", *options, "--", note.file).split()
    except OSError:
        return False
    return any(int(committed) <= note.modified for committed in times)
