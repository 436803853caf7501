"""``mesh gate``."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say
from mesh.dialogs.caller import identify
from mesh.extensions.gate import formats
from mesh.extensions.gate.deny import publish_gate
from mesh.extensions.gate.packages import load_package
from mesh.extensions.gate.starter import write_starter
from mesh.extensions.gate.status import Gate, acknowledge, examine, mode_for
from mesh.workspace import Workspace, now
from scanner.dialogs.checkouts import locate
from scanner.errors import BadInput
from scanner.text.quote import one_line

Mode = Annotated[
    Literal["natural", "guided", "forced"] | None,
    typer.Option(help="How the package reaches a session; by default the setting gate.mode."),
]
Format = Literal["text", "json", "hook", "session-report"]

_LINES = {
    "text": formats.text_lines,
    "hook": formats.hook_lines,
    "session-report": formats.report_lines,
}


def gate(
    words: Annotated[list[str] | None, typer.Argument(metavar="[init|ack] [ROOT]")] = None,
    mode: Mode = None,
    form: Annotated[Format, typer.Option("--format", help="What to print.")] = "text",
    as_json: AsJson = False,
) -> None:
    """Test a project's MICA package and say whether work may start. Exits 1 when BLOCKED.

    `init` writes a starter package. `ack` accepts the package's files as they are now.

    Example: mesh gate --mode forced --format session-report
    """
    words = list(words or ())
    action = words.pop(0) if words[:1] in (["init"], ["ack"]) else None
    workspace, as_json = open_workspace(scan=False), as_json or form == "json"
    root = _root(workspace, words)
    if action == "init":
        files = write_starter(root, now().date())
        emit({"files": files}) if as_json else say("\n".join(f"Wrote {file}" for file in files))
    elif action == "ack":
        _acknowledge(workspace, root, as_json)
    else:
        _report(workspace, root, mode, "json" if as_json else form)


def examined(workspace: Workspace, root: str) -> Gate:
    """Examine the gate, and leave the result where the hook client finds it."""
    found = examine(workspace, load_package(root))
    mode = workspace.settings_of(locate(Path(root)).project).gate.mode
    publish_gate(workspace, found, mode)
    return found


def _root(workspace: Workspace, words: list[str]) -> str:
    if len(words) > 1:
        raise BadInput(f"{' '.join(words)} is more than one folder. Quote a name with spaces.")
    if words and not os.path.isdir(words[0]):
        raise BadInput(f"{words[0]} is no folder. Name a project's root, `init` or `ack`.")
    return os.path.realpath(words[0]) if words else identify(workspace).place.checkout


def _acknowledge(workspace: Workspace, root: str, as_json: bool) -> None:
    identify(workspace).require_person("acknowledge a package's changes")
    changes = acknowledge(workspace, load_package(root))
    examined(workspace, root)
    if as_json:
        emit({"changes": [asdict(change) for change in changes]})
    else:
        say("\n".join(f"Acknowledged: {change}" for change in changes) or "Nothing had changed.")


def _report(workspace: Workspace, root: str, mode: str | None, form: str) -> None:
    found = examined(workspace, root)
    if form == "json":
        mode = mode or mode_for(workspace, locate(Path(root)).project, os.environ)
        emit(formats.packet(found, "natural" if mode == "off" else mode))
    else:
        for line in _LINES[form](found):
            say(one_line(line, 20_000))
    raise typer.Exit(int(found.is_blocked))
