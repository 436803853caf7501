"""See which session writes which note. Worktrees share a folder, so the path can't tell."""

import os
import re

from mesh.hooks.turn import Turn
from mesh.reconcile import reconcile
from mesh.workspace import now
from scanner.fields import Unreadable
from scanner.folders import Folder
from scanner.journal import Record
from scanner.notes import read_text

_WORD = r"""(?:"[^"\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"'<>|;&()]{1,4096}+)"""
_REDIRECTED = rf"(?:>|\btee\s+(?:-a\s+)?)\s*({_WORD})"
_MOST_FILES = 50


def announce_write(turn: Turn) -> None:
    """Journal the writer before the watcher can see the file."""
    command = turn.text("tool_input", "command") if turn.tool == "Bash" else ""
    words = re.findall(_REDIRECTED, command[:200_000]) if ".md" in command.lower() else []
    files, _ = _notes_among(turn, [turn.edited_file, *words], guess=False)
    turn.workspace.record(*(_writer(turn, file, None) for file in files))


def witness_write(turn: Turn) -> None:
    """Journal exactly what was written, and take it in before the session goes on."""
    command = turn.text("tool_input", "command") if turn.tool == "Bash" else ""
    names = re.findall(
        r"""(?i)(?<![^\s"'<>|;&()=])[^\s"'<>|;&()=]{1,4096}\.md\b""", command[:200_000]
    )
    files, folders = _notes_among(turn, [turn.edited_file, *names], guess=bool(command))
    took = turn.event.get("duration_ms")
    began = turn.now.timestamp() - (took / 1000 if isinstance(took, int | float) else 0) - 1
    records = []
    for file in files:
        try:
            _, digest, modified = read_text(file, turn.settings.limits)
        except (Unreadable, FileNotFoundError):
            continue
        known = turn.workspace.state.writers.get(file)
        is_written = not command or (modified >= began and _may_write(command))
        if is_written and not (known and known.digest == digest):
            records.append(_writer(turn, file, digest))
    if records:
        turn.workspace.record(*records)
        turn.workspace.read([record["file"] for record in records], folders)
        reconcile(turn.workspace, now())
        turn.workspace.announce()


def guard_state(turn: Turn) -> None:
    """Trust and allowed commands are kept in our folder, and are the person's to change."""
    root = str(turn.workspace.home.root)
    file = turn.edited_file and os.path.realpath(turn.edited_file)
    if file == f"{root}/config.toml" or file.startswith((f"{root}/journal/", f"{root}/run/")):
        turn.decide("deny", "Dialog Mesh's state and settings are the person's to change.")


def _may_write(command: str) -> bool:
    """``cat note.md`` right after someone else wrote it makes nobody its author."""
    quiet = re.sub(r"\d?>\s*(?:&\d|/dev/null)", "", command)
    return bool(
        re.search(r">|\b(?:tee|cp|mv|install|python3?|node|perl|ruby)\b|\s-[a-z]*i\b", quiet)
    )


def _notes_among(turn: Turn, words: list[str], guess: bool) -> tuple[list[str], list[Folder]]:
    """Resolve the words that name notes. ``guess`` also tries a bare name in our memory folder."""
    paths = [os.path.expanduser(word.strip("\"'").replace("$HOME", "~")) for word in words]
    paths = [path for path in paths if path.lower().endswith(".md")][:_MOST_FILES]
    if not paths:
        return [], []
    files = [os.path.join(turn.text("cwd"), path) for path in paths]
    files += [os.path.join(turn.dialog.memory[0], os.path.basename(p)) for p in paths if guess]
    real = (os.path.join(os.path.realpath(os.path.dirname(f)), os.path.basename(f)) for f in files)
    folders = turn.workspace.folders(even_missing=True)
    return [f for f in dict.fromkeys(real) if any(folder.holds(f) for folder in folders)], folders


def _writer(turn: Turn, file: str, digest: str | None) -> Record:
    who = {"dialog": turn.dialog.id, "session": turn.session.id}
    return {"kind": "writer", "file": file, "digest": digest, **who}
