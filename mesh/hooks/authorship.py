"""See which session writes which note. Worktrees share a folder, so the path can't tell."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator
from itertools import islice

from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from mesh.reconcile import reconcile
from mesh.workspace import now
from scanner.journal.records import Writer
from scanner.notes.folders import Folder
from scanner.notes.note import read_text
from scanner.problems import Unreadable
from scanner.text.quote import inert, quoted

_WORD = r"""(?:"[^"\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"'<>|;&()]{1,4096}+)"""
_REDIRECTED = rf"(?:>|\btee\s+(?:-a\s+)?)\s*({_WORD})"
_CUT_SHORT = r"\bdeliverable: (\S.{0,500}?) #\S"
_MOST_FILES = 50
_MOST_LOOKS = 5000


def announce_write(turn: HookContext) -> None:
    """Journal the writer before the watcher can see the file."""
    command = turn.text("tool_input", "command") if turn.tool == "Bash" else ""
    words = re.findall(_REDIRECTED, command[:200_000]) if ".md" in command.lower() else []
    files, _ = _notes_among(turn, [_path(turn, word) for word in (turn.edited_file, *words)])
    turn.workspace.record(*(_writer(turn, file, None) for file in files))


def witness_write(turn: HookContext) -> None:
    """Journal exactly what was written, and take it in before the session goes on."""
    command = turn.text("tool_input", "command") if turn.tool == "Bash" else ""
    paths = _written_by(turn, command) if _may_write(command) else [turn.edited_file]
    files, folders = _notes_among(turn, paths)
    records = []
    for file in files:
        try:
            digest = read_text(file, turn.settings.limits)[1]
        except (Unreadable, FileNotFoundError):
            continue
        known = turn.workspace.state.writers.get(file)
        if not (known and known.digest == digest):
            records.append(_writer(turn, file, digest))
    if records:
        turn.workspace.record(*records)
        turn.workspace.read([record.file for record in records], folders)
        reconcile(turn.workspace, now())
        turn.workspace.announce()
        _warn_of_lost_text(turn)


def guard_state(turn: HookContext) -> None:
    """Trust and allowed commands are kept in our folder, and are the person's to change."""
    root = str(turn.workspace.home.root)
    file = turn.edited_file and os.path.realpath(turn.edited_file)
    if file == f"{root}/config.toml" or file.startswith((f"{root}/journal/", f"{root}/run/")):
        turn.decide("deny", "Dialog Mesh's state and settings are the person's to change.")


def _warn_of_lost_text(turn: HookContext) -> None:
    """The client rewrites a memory's frontmatter, and ``merge PR #88`` loses its "comment"."""
    typed = turn.text("tool_input", "content") or turn.text("tool_input", "new_string")
    line = re.search(_CUT_SHORT, typed[:200_000]) if "deliverable:" in typed else None
    note = line and turn.workspace.catalog.note(os.path.realpath(turn.edited_file))
    if line and note and any(e.values.get("deliverable") == line[1] for e in note.entries):
        text = (
            f"The deliverable was saved as {quoted(line[1])}: to YAML, ` #` begins a comment. "
            f"Write it again in quotes. Note: {inert(note.file)}"
        )
        turn.tell(Notice(f"cut:{note.file}", note.digest[:8], Rank.PROBLEM, text))


def _may_write(command: str) -> bool:
    """``cat note.md`` right after someone else wrote it makes nobody its author."""
    quiet = re.sub(r"\d?>\s*(?:&\d|/dev/null)", "", command)
    return bool(
        re.search(r">|\b(?:tee|cp|mv|install|python3?|node|perl|ruby)\b|\s-[a-z]*i\b", quiet)
    )


def _written_by(turn: HookContext, command: str) -> list[str]:
    """Return the files that changed while ``command`` ran, of those that it names in any way."""
    took = turn.event.get("duration_ms")
    began = turn.now.timestamp() - (took / 1000 if isinstance(took, int | float) else 0) - 1
    written = []
    for path in islice(_named_by(turn, command), _MOST_LOOKS):
        with contextlib.suppress(OSError, ValueError):
            status = os.stat(path)
            written += [path] if max(status.st_mtime, status.st_ctime) >= began else []
    return written


def _named_by(turn: HookContext, command: str) -> Iterator[str]:
    """A note can be named outright, by a pattern, by its folder, or after a ``cd``."""
    words = dict.fromkeys(re.findall(r"""[^\s"'<>|;&()=]+""", command[:200_000]))
    wanted = (word for word in words if word.lower().endswith(".md") or "memory" in word)
    for word in islice(wanted, _MOST_FILES):
        path = _path(turn, word)
        yield os.path.join(turn.dialog.memory[0], os.path.basename(path))
        for match in glob.iglob(path) if re.search(r"[*?]", word) else [path]:
            yield match
            with contextlib.suppress(OSError, ValueError):
                yield from (os.path.join(match, name) for name in os.listdir(match))


def _path(turn: HookContext, word: str) -> str:
    spelled = re.sub(r"\$HOME\b|\$\{HOME}", "~", word.strip("\"'"))
    return os.path.join(turn.text("cwd"), os.path.expanduser(spelled))


def _notes_among(turn: HookContext, paths: list[str]) -> tuple[list[str], list[Folder]]:
    files = [path for path in paths if path.lower().endswith(".md")]
    if not files:
        return [], []
    real = (os.path.join(os.path.realpath(os.path.dirname(f)), os.path.basename(f)) for f in files)
    folders = turn.workspace.folders(even_missing=True)
    return [f for f in dict.fromkeys(real) if any(folder.holds(f) for folder in folders)], folders


def _writer(turn: HookContext, file: str, digest: str | None) -> Writer:
    return Writer(file, digest, turn.dialog.id, turn.session.id)
