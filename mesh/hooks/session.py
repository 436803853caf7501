"""Keep track of a session: its dialog, its context, and whether it is at work."""

import os
import shlex
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mesh.agents import AGENTS
from mesh.briefing.notices import Notice, Rank
from mesh.dialogs.membership import join
from mesh.events import Event, Origin, Prompted, SessionStarted, Tool, ToolFinished
from mesh.hook_context import HookContext
from mesh.runtime import processes
from mesh.runtime.launcher import write_launcher
from mesh.runtime.sessions import Session, find_session, pid_of
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place, locate
from scanner.dialogs.directory import Dialog
from scanner.journal import records
from scanner.text.quote import inert

_MOST_NAMES = 12
_COMMANDS = (
    'To hand work over: `mesh contract new --to NAME [--check CMD] [--after ID] "WHAT"`, then end '
    "your turn; you are woken with the result. A worktree's NAME is PROJECT@BRANCH. "
    "Answer with `mesh contract accept|decline|done ID`. "
    '`mesh send NAME "TEXT"` tells one something, and `mesh inbox` shows what awaits you. '
    "Claims that checks pass are re-run, so write the command beside them."
)


_LEADING = (
    "To lead a job, split it into parts that touch different files, and ask a new {project}@NAME "
    "for each: a worker is started there. Give each a --check, its --kind if it is no feature "
    "(refactor, tests, docs, chore), and a few untracked tests written from the request as "
    "--sealed FILE. When woken, review what is held or disputed. `mesh report` sums it up."
)


def session_of(workspace: Workspace, client: str, origin: Origin) -> tuple[Session, Dialog]:
    """Return the session called ``client``, joining its checkout on first sight."""
    session = find_session(workspace.home, client)
    if session and (dialog := workspace.state.directory.get(session.dialog)):
        return session, dialog
    dialog = _dialog_at(workspace, origin)
    tools = {
        name: origin.environ[name] for name in ("PATH", "VIRTUAL_ENV") if name in origin.environ
    }
    session = Session(
        pid=pid_of(client),
        started=processes.start_time(pid_of(client)) or 0.0,
        suffix=client.partition("-")[2],
        began=time.time(),
        dialog=dialog.id,
        agent=origin.agent,
        attended=origin.is_attended,
        has_stopped=False,
        tools=tools,
        agent_folders=dict(workspace.home.agent_folders),
    )
    return session, dialog


def inspect_client(hook: HookContext, _: Event) -> None:
    """Journal a sandbox, since what its agent wrote may be run after the session has ended."""
    if hook.is_subagent:
        return
    session, workspace = hook.session, hook.workspace
    place = Place(hook.dialog.checkout, hook.dialog.project)
    AGENTS[session.agent].inspect(workspace.home, session, hook.origin, place)
    was_sandboxed = session.agent in workspace.state.evidence.sandboxed.get(place.project, ())
    if session.is_sandboxed != was_sandboxed:
        record = records.SandboxSeen(place.project, session.agent, session.is_sandboxed)
        workspace.record_or_hold(record)


def begin_context(hook: HookContext, event: Event) -> None:
    """Journal a fresh context.

    After a start, ``/clear`` or compaction the model has been told nothing.
    """
    is_known = hook.workspace.state.deliveries.context(hook.session.id) is not None
    if not is_known or (isinstance(event, SessionStarted) and event.is_compacted):
        hook.workspace.record_or_hold(
            records.ContextBegan(hook.session.id, hook.dialog.id, hook.origin.agent)
        )


def offer_command(hook: HookContext, _: Event) -> None:
    """Put ``mesh`` on the agent's PATH."""
    write_launcher(hook.workspace.home)
    if path := hook.origin.env_file:
        with open(path, "a", encoding="utf-8", errors="surrogateescape") as file:
            file.write(f'export PATH={shlex.quote(str(hook.workspace.home.bin))}:"$PATH"\n')


def introduce(hook: HookContext, _: Event) -> Iterator[Notice]:
    dialog = hook.dialog
    others = [d for d in hook.workspace.dialogs if d.group == dialog.group and d != dialog]
    others.sort(key=lambda other: (other.project == dialog.project, other.joined), reverse=True)
    present = (other.name for other in others if os.path.isdir(other.checkout))
    names = ", ".join(islice(present, _MOST_NAMES))
    text = f"This session is the dialog {inert(dialog.name)}. "
    text += f"Others: {inert(names)}. " if names else ""
    advice = AGENTS[hook.session.agent].advice
    state = hook.workspace.state
    if state.evidence.grant_of(dialog.project).workers and not state.workers.of(dialog):
        advice = f"{_LEADING.format(project=inert(dialog.name.partition('@')[0]))} {advice}"
    yield Notice(
        "introduction", dialog.name, Rank.INTRODUCTION, f"{text}{_COMMANDS} {advice}".strip()
    )


def follow_worktree(hook: HookContext, event: ToolFinished) -> Iterator[Notice]:
    has_moved = event.call.tool is Tool.CHANGE_WORKTREE and event.result.succeeded
    if has_moved and not hook.is_subagent:
        hook.dialog = _dialog_at(hook.workspace, hook.origin)
        hook.session.dialog = hook.dialog.id
        yield from introduce(hook, event)


def note_who_acts(hook: HookContext, _: Event) -> None:
    hook.session.is_delegating = hook.is_subagent


def mark_busy(hook: HookContext, _: Event) -> None:
    hook.session.busy = True


def mark_idle(hook: HookContext, _: Event) -> None:
    """Mark the session idle, unless a notice sends its turn back."""
    hook.session.busy = bool(hook.told)
    hook.session.has_stopped = True


def note_typing(hook: HookContext, event: Prompted) -> None:
    if event.is_typed:
        hook.session.has_stopped = False


def _dialog_at(workspace: Workspace, origin: Origin) -> Dialog:
    """Return the dialog that an event belongs to, joining it if it is new.

    The launch folder names the project. ``cwd`` counts only for one of its worktrees.
    """
    launch = origin.launch_folder or origin.cwd
    if not os.path.isabs(launch):
        raise ValueError("the event names no working directory")
    place, current = locate(Path(launch)), locate(Path(origin.cwd or launch))
    if current.project == place.project:
        place = current
    return join(workspace, place, origin.environ.get("MESH_DIALOG") or None)
