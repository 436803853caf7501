"""See which session writes which note. Worktrees share a folder, so the path can't tell."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from mesh.briefing.notices import Notice, Rank
from mesh.client import mesh_shell
from mesh.events import Decision, Tool, ToolCall, ToolFinished, ToolRequested
from mesh.hook_context import HookContext
from mesh.reconcile import reconcile
from mesh.workspace import now
from scanner.dialogs.checkouts import locate
from scanner.journal.records import Writer
from scanner.notes.folders import Folder
from scanner.notes.note import read_text
from scanner.problems import Unreadable
from scanner.text.quote import inert, quoted

_CUT_SHORT = r"\bdeliverable: (\S.{0,500}?) #\S"
_MOST_FILES = 50
_MOST_LOOKS = 5000


def announce_write(hook: HookContext, event: ToolRequested) -> None:
    """Journal the writer before the watcher can see the file."""
    paths = [_path(hook, file) for file in event.call.edited]
    if ".md" in event.call.command.lower():
        for command in _commands(hook, event.call):
            # What a script writes is a guess, so it waits until we see the files.
            written = command.outputs if command.is_interpreter else command.writes
            paths += [command.path(word) for word in written if word not in command.removes]
    files, _ = _notes_among(hook, paths)
    hook.workspace.record(*(_writer(hook, file, None) for file in files))


def witness_write(hook: HookContext, event: ToolFinished) -> Iterator[Notice]:
    """Journal exactly what was written, and take it in before the session goes on."""
    paths = [*event.call.edited, *_written_by(hook, event)]
    files, folders = _notes_among(hook, paths)
    records = []
    for file in files:
        try:
            digest = read_text(file, hook.settings.limits)[1]
        except (Unreadable, FileNotFoundError):
            continue
        known = hook.workspace.state.writers.get(file)
        if not (known and known.digest == digest):
            records.append(_writer(hook, file, digest))
    if records:
        from mesh.merging.branch_notes import work_beside_main

        # A subagent may work in a worktree of its own.
        place = locate(Path(hook.origin.cwd))
        checkout = place.checkout if place.project == hook.dialog.project else hook.dialog.checkout
        work = work_beside_main(hook.workspace, checkout)
        hook.workspace.record(*(replace(record, work=work) for record in records))
        hook.workspace.read([record.file for record in records], folders)
        reconcile(hook.workspace, now())
        hook.workspace.announce()
        yield from _warn_of_lost_text(hook, event.call)


def guard_state(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    """Trust and allowed commands are kept in our folder, and are the person's to change."""
    root = str(hook.workspace.home.root)
    for file in map(os.path.realpath, event.call.edited):
        if file == f"{root}/config.toml" or file.startswith((f"{root}/journal/", f"{root}/run/")):
            yield Decision("Dialog Mesh's state and settings are the person's to change.")


def _warn_of_lost_text(hook: HookContext, call: ToolCall) -> Iterator[Notice]:
    """Warn when a frontmatter value was cut short at a ``#``.

    The client rewrites a memory's frontmatter, and ``merge PR #88`` loses its "comment".
    """
    typed = call.new_text if call.edited else ""
    line = re.search(_CUT_SHORT, typed[:200_000]) if "deliverable:" in typed else None
    note = line and hook.workspace.catalog.note(os.path.realpath(call.edited[0]))
    if line and note and any(e.values.get("deliverable") == line[1] for e in note.entries):
        text = (
            f"The deliverable was saved as {quoted(line[1])}: to YAML, ` #` begins a comment. "
            f"Write it again in quotes. Note: {inert(note.file)}"
        )
        yield Notice(f"cut:{note.file}", note.digest[:8], Rank.PROBLEM, text)


def _commands(hook: HookContext, call: ToolCall) -> Iterator[mesh_shell.Command]:
    script = call.command[:200_000] if call.tool is Tool.SHELL else ""
    return mesh_shell.commands(script, hook.origin.cwd)


def _written_by(hook: HookContext, event: ToolFinished) -> list[str]:
    """Return the files that changed while ``command`` ran, of those that it names in any way."""
    # `cat note.md` right after someone else wrote it makes nobody its author.
    if not any(command.writes or command.is_interpreter for command in _commands(hook, event.call)):
        return []
    began = hook.now.timestamp() - event.result.seconds - 1
    written = []
    for path in islice(_named_by(hook, event.call.command), _MOST_LOOKS):
        with contextlib.suppress(OSError, ValueError):
            status = os.stat(path)
            written += [path] if max(status.st_mtime, status.st_ctime) >= began else []
    return written


def _named_by(hook: HookContext, command: str) -> Iterator[str]:
    """Yield the files that a shell command may name.

    A note can be named outright, by a pattern, by its folder, or after a ``cd``.
    """
    words = dict.fromkeys(re.findall(r"""[^\s"'<>|;&()=]+""", command[:200_000]))
    wanted = (word for word in words if word.lower().endswith(".md") or "memory" in word)
    for word in islice(wanted, _MOST_FILES):
        path = _path(hook, word)
        yield os.path.join(hook.dialog.memory[0], os.path.basename(path))
        for match in glob.iglob(path) if re.search(r"[*?]", word) else [path]:
            yield match
            with contextlib.suppress(OSError, ValueError):
                yield from (os.path.join(match, name) for name in os.listdir(match))


def _path(hook: HookContext, word: str) -> str:
    spelled = re.sub(r"\$HOME\b|\$\{HOME}", "~", word.strip("\"'"))
    return os.path.join(hook.origin.cwd, os.path.expanduser(spelled))


def _notes_among(hook: HookContext, paths: list[str]) -> tuple[list[str], list[Folder]]:
    files = [path for path in paths if path.lower().endswith(".md")]
    if not files:
        return [], []
    real = (os.path.join(os.path.realpath(os.path.dirname(f)), os.path.basename(f)) for f in files)
    folders = hook.workspace.folders(even_missing=True)
    return [f for f in dict.fromkeys(real) if any(folder.holds(f) for folder in folders)], folders


def _writer(hook: HookContext, file: str, digest: str | None) -> Writer:
    return Writer(file, digest, hook.dialog.id, hook.session.id)
