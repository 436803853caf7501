"""``mesh start``."""

import os
import shutil
import subprocess
from typing import Annotated

import typer

from mesh.agents import AGENTS, DEFAULT
from mesh.briefing.mandates import project_asked
from mesh.cli.terminal import AsJson, emit, open_workspace, say
from mesh.dialogs.caller import identify
from mesh.runtime.sessions import live_sessions
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog, party_key
from scanner.errors import BadInput, MeshError

# It stands as the person's own words, so it holds none of a note's.
_PROMPT = "Carry out what Dialog Mesh has for this dialog. `mesh inbox` shows it."


def start(name: Annotated[str, typer.Argument(metavar="DIALOG")], as_json: AsJson = False) -> None:
    """Start a session for a dialog. It gets a tmux window if you are in tmux, else is headless.

    Example: mesh start api
    """
    from mesh.merging.worktree_names import find_dialog

    workspace = open_workspace()
    caller = identify(workspace)
    caller.require_person("start a session")
    try:
        dialog = find_dialog(workspace, name, caller.place)
    except BadInput:
        if (made := _make_if_asked_for(workspace, name)) is None:
            raise
        dialog = made
    _require_startable(workspace, dialog)
    agent = AGENTS.get(workspace.state.agent_of(dialog) or "", DEFAULT)
    in_tmux = bool(os.environ.get("TMUX"))
    argv = agent.start_command(_PROMPT, is_headless=not in_tmux)
    program = shutil.which(argv[0])
    if program is None:
        raise BadInput(f"`{argv[0]}` isn't on the PATH. Install {agent.title}.")
    variables = {"MESH_HOME": str(workspace.home.root), "MESH_DIALOG": dialog.label or ""}
    log = None if in_tmux else workspace.home.logs / f"session-{dialog.id}.txt"
    if log is None:
        # A window gets the variables of tmux's server, which may know other folders than we do.
        folders = {"PATH": os.environ.get("PATH", os.defpath), **workspace.home.agent_folders}
        _in_a_window(dialog, [program, *argv[1:]], folders | variables)
    else:
        with log.open("wb") as output:
            subprocess.Popen(
                [program, *argv[1:]],
                cwd=dialog.checkout,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
    if as_json:
        emit({"dialog": dialog.name, "agent": agent.name, "log": log})
    else:
        where = f"headless. Its output goes to {log}" if log else "in a new tmux window"
        say(f"Started {agent.title} for {dialog.name}, {where}.")


def _make_if_asked_for(workspace: Workspace, name: str) -> Dialog | None:
    from mesh.workers.worktrees import make_worktree, place_for

    for contract in workspace.state.current_contracts():
        main = project_asked(workspace, name, contract.asker or contract.opener)
        if main and contract.is_open and contract.receiver == party_key(name):
            return make_worktree(workspace, main, name, *place_for(workspace, main, name))
    return None


def _require_startable(workspace: Workspace, dialog: Dialog) -> None:
    if dialog.host:
        raise BadInput(f"{dialog.name} is on the host {dialog.host}. Start it there.")
    if not os.path.isdir(dialog.checkout):
        raise BadInput(f"{dialog.name}'s checkout {dialog.checkout} is gone. Restore it first.")
    if any(session.dialog == dialog.id for session in live_sessions(workspace.home)):
        raise BadInput(
            f"{dialog.name} has a session already. `mesh status` shows what it is doing."
        )


def _in_a_window(dialog: Dialog, argv: list[str], variables: dict[str, str]) -> None:
    # tmux reads `#` in these two as the start of a format.
    name, folder = (text.replace("#", "##") for text in (dialog.name, dialog.checkout))
    settings = [f"{key}={value}" for key, value in variables.items()]
    command = ["tmux", "new-window", "-d", "-n", name, "-c", folder, "env", *settings, *argv]
    if shutil.which("tmux") is None:
        raise BadInput("`tmux` isn't on the PATH. Unset TMUX to start the session headless.")
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise MeshError(f"tmux couldn't open a window: {done.stderr.strip()}")
