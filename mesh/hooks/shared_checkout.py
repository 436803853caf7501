"""Keep one session from stashing, resetting or switching away another's uncommitted work."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from mesh.briefing.notices import Notice, Rank
from mesh.events import Decision, Event, Tool, ToolCall, ToolFinished, ToolRequested
from mesh.hook_context import HookContext
from mesh.hooks.collisions import last_editor
from mesh.hooks.disturbing_commands import Disturbance, disturbances
from mesh.runtime.sessions import Session, live_sessions
from mesh.verifier.note_facts import repository_at
from scanner.dialogs.checkouts import locate
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.text.quote import inert, quoted


def warn_before(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    """Stop the command once. The same one, said again, goes ahead."""
    found = _disturbances(hook, event.call)
    others = _others(hook) if found else []
    files = _work_of_others(hook) if others else []
    checkout = hook.dialog.checkout
    files = [name for name in files if any(one.reaches(f"{checkout}/{name}") for one in found)]
    state = hook.session.shared_checkout
    state.at_risk = files
    if files and state.warned != short_hash(event.call.command, files):
        state.warned = short_hash(event.call.command, files)
        yield Decision(
            f"Dialog Mesh: another session (pid {others[0].pid}) works in this checkout, and has "
            f"uncommitted work in {inert(', '.join(files[:5]))}. This command would change the "
            "files or the branch under it. Use a worktree instead, or run the command again if "
            "you must."
        )


def tell_afterwards(hook: HookContext, event: ToolFinished) -> None:
    """Tell the checkout's other sessions which files a Git command may have changed.

    Even a line that failed may have got as far as Git, as `git stash && pytest` does.
    """
    files, hook.session.shared_checkout.at_risk = hook.session.shared_checkout.at_risk, []
    if files and _disturbances(hook, event.call):
        text = (
            f"Another session in this checkout ran {quoted(event.call.command, 150)} while "
            f"{inert(', '.join(files[:5]))} had uncommitted changes. Check `git status` and "
            "`git stash list` before you go on."
        )
        for other in _others(hook):
            write_atomically(other.disturbance(hook.workspace.home), text)


def hear_of_disturbance(hook: HookContext, _: Event) -> Iterator[Notice]:
    file = hook.session.disturbance(hook.workspace.home)
    with contextlib.suppress(FileNotFoundError):
        if not hook.is_subagent:
            text = file.read_text(encoding="utf-8")
            file.unlink()
            yield Notice("disturbance", "", Rank.REFUTED, text, repeats=True)


def _disturbances(hook: HookContext, call: ToolCall) -> list[Disturbance]:
    found = disturbances(call.command, hook.origin.cwd) if call.tool is Tool.SHELL else ()
    return [one for one in found if locate(Path(one.folder)).checkout == hook.dialog.checkout]


def _others(hook: HookContext) -> list[Session]:
    directory = hook.workspace.state.directory
    return [
        session
        for session in live_sessions(hook.workspace.home)
        if session.client != hook.session.client
        and session.shared_checkout.has_worked
        and (dialog := directory.get(session.dialog))
        and dialog.checkout == hook.dialog.checkout
    ]


def _work_of_others(hook: HookContext) -> list[str]:
    checkout = hook.dialog.checkout
    try:
        names = repository_at(hook.workspace, checkout).uncommitted
    except (OSError, BadInput):
        return []
    home = hook.workspace.home
    return [
        name for name in names if last_editor(home, f"{checkout}/{name}") != hook.session.client
    ]
