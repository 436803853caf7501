"""Keep track of a session: its dialog, its context, and whether it is at work."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mesh.briefing.notices import Notice, Rank
from mesh.dialogs.membership import join
from mesh.hook_context import HookContext
from mesh.runtime import processes
from mesh.runtime.launcher import write_launcher
from mesh.runtime.sessions import Session, find_session
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import locate
from scanner.dialogs.directory import Dialog
from scanner.journal import records
from scanner.text.quote import inert


def attend(
    workspace: Workspace, client: int, event: dict[str, Any], environ: Mapping[str, str]
) -> Session:
    """Return the session of the process ``client``, joining its checkout on first sight."""
    session = find_session(workspace.home, client)
    if session and workspace.state.directory.get(session.dialog):
        return session
    dialog = _dialog_at(workspace, str(event.get("cwd") or ""), environ)
    attended = environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    tools = {name: environ[name] for name in ("PATH", "VIRTUAL_ENV") if name in environ}
    started = processes.start_time(client) or 0.0
    scratch = {"tools": tools, "claude": str(workspace.home.claude)}
    return Session(client, started, dialog.id, attended=attended, scratch=scratch)


def begin_context(turn: HookContext) -> None:
    """After a start, ``/clear`` or compaction the model has been told nothing."""
    is_known = turn.workspace.state.deliveries.context(turn.session.id) is not None
    if not is_known or turn.text("source") == "compact":
        turn.workspace.record_or_hold(records.ContextBegan(turn.session.id))


def offer_command(turn: HookContext) -> None:
    write_launcher(turn.workspace.home)
    if path := turn.environ.get("CLAUDE_ENV_FILE"):
        with open(path, "a", encoding="utf-8", errors="surrogateescape") as file:
            file.write(f'export PATH={shlex.quote(str(turn.workspace.home.bin))}:"$PATH"\n')


def introduce(turn: HookContext) -> None:
    text = (
        f"This session is the dialog {inert(turn.dialog.name)}. Ask another one for something with "
        '`mesh contract new --to NAME --due 2h [--check CMD] "WHAT"`, answer with '
        "`mesh contract accept|decline|done ID`, and see what awaits you with `mesh inbox`. "
        "Claims that checks pass are re-run, so write the command beside them."
    )
    turn.tell(Notice("introduction", turn.dialog.name, Rank.INTRODUCTION, text))


def follow_worktree(turn: HookContext) -> None:
    if turn.tool in ("EnterWorktree", "ExitWorktree") and not turn.is_subagent:
        turn.dialog = _dialog_at(turn.workspace, turn.text("cwd"), turn.environ)
        turn.session.dialog = turn.dialog.id
        introduce(turn)


def mark_busy(turn: HookContext) -> None:
    turn.session.busy = True


def mark_idle(turn: HookContext) -> None:
    turn.session.busy = bool(turn.notices)


def _dialog_at(workspace: Workspace, cwd: str, environ: Mapping[str, str]) -> Dialog:
    """The launch directory names the project. ``cwd`` counts only for one of its worktrees."""
    launch = environ.get("CLAUDE_PROJECT_DIR") or cwd
    if not os.path.isabs(launch):
        raise ValueError("the event names no working directory")
    place, current = locate(Path(launch)), locate(Path(cwd or launch))
    place = current if current.project == place.project else place
    return join(workspace, place, environ.get("MESH_DIALOG") or None)
