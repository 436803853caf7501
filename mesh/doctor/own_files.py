"""Checks of our own files: settings, trust, the journal and the cache."""

import contextlib
import os
import shlex
import shutil
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from mesh.dialogs.caller import identify
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.settings import config
from mesh.workspace import Workspace
from scanner.text.quote import one_line

_DAY_SECONDS = 86400

_MOST_NAMED = 5
_LEAST_FREE_BYTES = 200 << 20


def settings(home: Home) -> Iterator[Finding]:
    workspace = Workspace(home)
    problems = [p for key in (None, *_projects(workspace)) for p in workspace.source(key).problems]
    for problem in problems:
        yield Finding("settings", "problem", str(problem), "Fix it. `mesh config` lists them all.")
    if not problems:
        yield Finding("settings", "ok", "every file can be read")


def trust(home: Home) -> Iterator[Finding]:
    workspace = Workspace(home)
    projects, trusted = _projects(workspace), workspace.state.evidence.trust
    untrusted = [project for project in projects if project not in trusted]
    changed = [
        project
        for project in projects
        if (given := trusted.get(project))
        and config.as_trusted(workspace.source(project).values, given.granted) != given.settings
    ]
    if untrusted:
        message = f"claims aren't re-run in {_named(untrusted)}"
        yield Finding("trust", "warning", message, "Run `mesh trust` where checks may run unasked.")
    if changed:
        message = f"{config.PROJECT_FILE} has changed since it was trusted in {_named(changed)}"
        yield Finding("trust", "warning", message, "Read it, then run `mesh trust` there again.")
    if not (untrusted or changed):
        yield Finding("trust", "ok", "every project is trusted" if projects else "no projects yet")


def journal(home: Home) -> Iterator[Finding]:
    problems, files = Workspace(home).journal.problems, list(home.journal.glob("*.jsonl"))
    sealed = [str(f) for f in (home.journal, *files) if f.exists() and not os.access(f, os.W_OK)]
    if sealed:
        message = f"can't write to {_named(sealed)}"
        yield Finding("journal", "problem", message, "Give it back to your user with `chown`.")
    for problem in problems[:_MOST_NAMED]:
        fix = "Nothing else is lost. To be rid of it, run `mesh stop` and delete that line."
        yield Finding("journal", "warning", str(problem), fix)
    if not (sealed or problems):
        yield Finding("journal", "ok", f"{_size(files)}, and every record can be read")


def cache(home: Home) -> Iterator[Finding]:
    files, free = sorted(home.create().cache.glob("*.sqlite")), shutil.disk_usage(home.cache).free
    damaged = [str(file) for file in files if not _is_sound(file)]
    if damaged:
        fix = f"Run `rm -r {shlex.quote(str(home.cache))}`. It is rebuilt from the notes."
        yield Finding("cache", "problem", f"damaged: {_named(damaged)}", fix)
    if free < _LEAST_FREE_BYTES:
        message = f"only {free >> 20} MB are free, and runs copy the checkout to {home.cache}"
        yield Finding("cache", "warning", message, "Free some space on that disk.")
    elif not damaged:
        yield Finding("cache", "ok", f"{_size(files)} of sound databases")


def _projects(workspace: Workspace) -> list[str]:
    dialogs = filter(identify(workspace).viewer(workspace).sees, workspace.dialogs)
    return sorted({d.project for d in dialogs if not d.host and os.path.isdir(d.project)})


def _is_sound(path: Path) -> bool:
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))


def _named(paths: list[str]) -> str:
    rest = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def _size(files: list[Path]) -> str:
    return f"{sum(file.stat().st_size for file in files) / 1e6:.1f} MB"


def skipped(home: Home) -> Iterator[Finding]:
    """Show what the hooks left out in the last day for lack of time."""
    for name in ("skipped", "hook"):
        path = home.logs / f"{name}.log"
        if path.exists() and time.time() - path.stat().st_mtime < _DAY_SECONDS:
            last = path.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            fix = f"If it keeps happening, {path} has every case."
            yield Finding("skipped", "warning", one_line(last, 300), fix)
