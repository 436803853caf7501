"""Keep one session from stashing, resetting or switching away another's uncommitted work."""

import contextlib
import os
from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.client.mesh_shell import Command, commands
from mesh.events import Decision, Event, Tool, ToolFinished, ToolRequested
from mesh.hook_context import HookContext
from mesh.hooks.collisions import last_editor
from mesh.runtime.sessions import Session, live_sessions
from mesh.verifier.note_facts import repository_at
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.text.quote import inert, quoted

_HARMLESS = {
    "stash": {"list", "show", "pop", "apply", "drop", "clear", "create"},
    "reset": {"--soft"},
    "checkout": {"-b", "-B"},
    "switch": {"-c", "-C", "--create"},
    "restore": {"--staged"},
    "clean": {"-n", "--dry-run"},
}


def warn_before(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    """Stop the command once. The same one, said again, goes ahead."""
    command = _disturbing(hook, event.call.command) if event.call.tool is Tool.SHELL else None
    others = _others(hook) if command else []
    files = _work_of_others(hook) if command and others else []
    if command and _is_limited(command):
        named = [command.path(word) for word in command.operands[1:]]
        paths = {name: f"{hook.place.checkout}/{name}/" for name in files}
        files = [name for name in files if any(paths[name].startswith(f"{n}/") for n in named)]
    state = hook.session.shared_checkout
    state.at_risk = files
    if files and state.warned != short_hash(event.call.command, files):
        state.warned = short_hash(event.call.command, files)
        yield Decision(
            f"Dialog Mesh: another session (pid {others[0].pid}) works in this checkout, and has "
            f"uncommitted work in {inert(', '.join(files[:5]))}. This command would change the "
            "files under it. Use a worktree instead, or run the command again if you must."
        )


def tell_afterwards(hook: HookContext, event: ToolFinished) -> None:
    files, hook.session.shared_checkout.at_risk = hook.session.shared_checkout.at_risk, []
    if files and event.result.succeeded and _disturbing(hook, event.call.command):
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


def _disturbing(hook: HookContext, line: str) -> Command | None:
    for command in commands(line[:20_000], hook.origin.cwd) if "git" in line else ():
        verb = command.operands[0] if command.program == "git" and command.operands else None
        is_here = hook.place_of(command.cwd).checkout == hook.dialog.checkout
        if verb in _HARMLESS and is_here and _HARMLESS[verb].isdisjoint(command.words):
            return command
    return None


def _is_limited(command: Command) -> bool:
    """Whether it names the paths that it acts on."""
    names_a_file = any(os.path.lexists(command.path(word)) for word in command.operands[1:])
    return "--" in command.words or names_a_file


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
