"""Stop a command once that would take another worktree's stash, or remove its unlanded work."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mesh.client.mesh_shell import Command, commands
from mesh.events import Decision, Tool, ToolRequested
from mesh.hook_context import HookContext
from mesh.hooks.disturbing_commands import from_its_verb
from scanner.git import git
from scanner.hashing import short_hash
from scanner.text.quote import inert

_LONGEST_LINE = 20_000


def warn_before(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    """The same command, said again, goes ahead."""
    line = event.call.command[:_LONGEST_LINE] if event.call.tool is Tool.SHELL else ""
    if not re.search(r"\b(?:stash|worktree|rm)\b", line):
        return
    for command in commands(line, hook.origin.cwd):
        with suppress(OSError):
            harm = _of_a_stash(command) or _of_a_removal(hook, command)
            state = hook.session.shared_checkout
            if harm and state.warned != short_hash(line, harm):
                state.warned = short_hash(line, harm)
                yield Decision(f"Dialog Mesh: {inert(harm, 600)} Run it again if you must.")
                return


def _of_a_stash(command: Command) -> str | None:
    from verify.proof.snapshots.worktrees import list_worktrees

    action = from_its_verb(command) if command.program == "git" else Command(command.cwd)
    verb, *named = action.operands or [""]
    if action.program != "stash" or verb not in ("pop", "apply", "drop", "clear"):
        return None
    folder = Path(action.cwd)
    entries = git(folder, os.environ, "stash", "list", "--format=%gs").splitlines()
    number = re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", named[0] if named else "0")
    chosen = entries if verb == "clear" else entries[int(number[1]) :][:1] if number else []
    branches = {found[1] for entry in chosen if (found := re.match(r"(?:WIP on|On) (\S+):", entry))}
    own = git(folder, os.environ, "branch", "--show-current").strip()
    for worktree in list_worktrees(folder, os.environ):
        if worktree.branch in branches - {own}:
            return (
                f"all worktrees share one stash, and that entry was made in {worktree.path}. "
                "Find yours with `git stash list`, and name it."
            )
    return None


def _of_a_removal(hook: HookContext, command: Command) -> str | None:
    paths = [command.path(word) for word in command.removes] if command.program == "rm" else []
    action = from_its_verb(command) if command.program == "git" else Command(command.cwd)
    is_forced = any(word in ("-f", "-ff", "--force") for word in action.words)
    if action.words[:2] == ["worktree", "remove"] and is_forced:
        paths = [action.path(word) for word in action.operands[1:]]
    for path in paths:
        dialog = hook.workspace.state.directory.at(os.path.realpath(path))
        is_anothers = dialog is not None and not dialog.is_main and dialog != hook.dialog
        if dialog and is_anothers and git(Path(path), os.environ, "status", "--porcelain"):
            return f"{dialog.name} has uncommitted work, which this would destroy. Commit it first."
    return None
