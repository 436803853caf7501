"""Checks of Claude Code: its version, and whether it will run our hooks."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from mesh.agents.claude import plugin
from mesh.agents.claude.hook_entries import Installation, installed_hooks, wanted_hooks
from mesh.agents.claude.settings_file import Json, read_settings, settings_file
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from scanner.dialogs.checkouts import locate
from scanner.errors import BadInput

TESTED_VERSION = "2.1.358"

_VERSION_SECONDS = 20


def hooks(home: Home) -> Iterator[Finding]:
    path = settings_file(home)
    try:
        settings = read_settings(path)[1]
    except BadInput as error:
        yield Finding("hooks", "problem", str(error), "Fix the file, then run `mesh install`.")
        return
    yield _installed(home, settings) if installed_hooks(settings) else _plugin(path, settings)
    for file in filter(_disables_hooks, dict.fromkeys((path, *_project_settings()))):
        yield Finding("hooks", "problem", f"{file} turns off all hooks", "Remove disableAllHooks.")


def version(_: Home) -> Iterator[Finding]:
    binary = shutil.which("claude")
    found = _version_of(binary) if binary else None
    if not binary:
        fix = "Install Claude Code. If you start it some other way, ignore this."
        yield Finding("client", "warning", "there is no `claude` on the PATH", fix)
    elif not found:
        yield Finding("client", "warning", f"{binary} names no version", "Reinstall Claude Code.")
    elif _numbers(found) < _numbers(TESTED_VERSION):
        message = f"Claude Code {found} is older than {TESTED_VERSION}, the one we test with"
        yield Finding("client", "warning", message, "Run `claude update`.")
    else:
        yield Finding("client", "ok", f"Claude Code {found}")


def _installed(home: Home, settings: Json) -> Finding:
    installed, ours, fix = installed_hooks(settings), Installation.this(home), "Run `mesh install`."
    theirs = Installation.of(next(iter(installed.values()))[0]) or ours
    if not os.path.exists(theirs.python):
        return Finding("hooks", "problem", f"they run {theirs.python}, which is gone", fix)
    if not os.path.samefile(Path(theirs.python).parent, Path(ours.python).parent):
        return Finding("hooks", "warning", f"they run another installation, {theirs.python}", fix)
    if theirs.home != ours.home:
        return Finding("hooks", "warning", f"they keep their state in {theirs.home}", fix)
    if missing := [event for event in wanted_hooks(home) if event not in installed]:
        return Finding("hooks", "problem", f"there is none for {', '.join(missing)}", fix)
    # One environment has several names for its Python.
    if installed != wanted_hooks(home, theirs.python):
        return Finding("hooks", "warning", "they were edited, or written before an upgrade", fix)
    return Finding("hooks", "ok", f"installed in {settings_file(home)}")


def _plugin(path: Path, settings: Json) -> Finding:
    others = (_readable(file) for file in _project_settings())
    if not any(map(plugin.is_enabled, (settings, *others))):
        return Finding("hooks", "problem", f"{path} has none of ours", "Run `mesh install`.")
    if not shutil.which("mesh"):
        message = "the plugin is enabled, but can't find `mesh` on the PATH"
        return Finding("hooks", "problem", message, "Put it there, or run `mesh install`.")
    return Finding("hooks", "ok", "provided by the plugin")


def _project_settings() -> list[Path]:
    place = locate(Path.cwd())
    return [
        Path(place.checkout, ".claude/settings.json"),
        Path(place.project, ".claude/settings.local.json"),
    ]


def _disables_hooks(path: Path) -> bool:
    return bool(_readable(path).get("disableAllHooks"))


def _readable(path: Path) -> Json:
    """The client ignores a file that it can't parse."""
    try:
        return read_settings(path)[1]
    except (BadInput, OSError):
        return {}


def _version_of(binary: str) -> str | None:
    try:
        done = subprocess.run(
            [binary, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_VERSION_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"\d+\.\d+\.\d+", done.stdout)
    return found[0] if found else None


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
