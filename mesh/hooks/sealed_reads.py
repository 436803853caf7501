"""Refuse a receiver's calls that would read a giver's sealed tests."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mesh.client import mesh_shell
from mesh.events import Decision, Tool, ToolCall, ToolRequested
from mesh.hook_context import HookContext
from mesh.workspace.sealed import sealed_tests_of

# Given a folder, these show nothing of what its files hold.
_BLIND = ("cd", "pushd", "ls", "stat", "test", "[", "echo", "mkdir", "du", "df", "git", "mesh")
_MOST_PATHS = 2000


def refuse_reading(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    secret = _secret_paths(hook)
    if not secret:
        return
    for path, reads_folders in islice(_paths_in(hook, event.call), _MOST_PATHS):
        real = Path(os.path.realpath(path))
        for one in secret:
            if real.is_relative_to(one) or (reads_folders and one.is_relative_to(real)):
                yield Decision(
                    f"{path} holds a giver's sealed tests, which you may not read. Work from the "
                    "request. If it is unclear, ask with `mesh send`."
                )
                return


def _secret_paths(hook: HookContext) -> list[Path]:
    """Return the givers' own files, and the folders in which we keep or run them."""
    home, dialog = hook.workspace.home, hook.dialog
    contracts = [
        contract
        for contract in hook.workspace.state.sealed_contracts()
        if contract.asker != dialog or dialog in contract.owed_by
    ]
    if not contracts:
        return []
    from verify.run.copy.slots import plain_folder

    sources = [test.source for one in contracts for test in sealed_tests_of(home, one)]
    return [*map(Path, sources), home.sealed, home.cache, plain_folder(home.cache)]


def _paths_in(hook: HookContext, call: ToolCall) -> Iterator[tuple[str, bool]]:
    """Yield each path that the call may name, and whether it could read a folder's files."""
    cwd = hook.origin.cwd or hook.dialog.checkout
    yield from ((os.path.join(cwd, os.path.expanduser(file)), True) for file in call.files)
    script = call.command[:200_000] if call.tool is Tool.SHELL else ""
    for command in mesh_shell.commands(script, cwd):
        reads_folders = command.program not in _BLIND
        if not Path(command.cwd).is_relative_to(hook.dialog.checkout):
            yield command.cwd, reads_folders
        text = "\n".join([*command.words[1:], *command.inputs, command.document])
        pieces = [one for one in re.split(r"""[\s"'<>|;&()=,:]+""", text) if re.search(r"\w", one)]
        for word in dict.fromkeys((*command.words[1:], *command.inputs, *pieces)):
            if word.strip("/") and "\0" not in word:
                path = command.path(word)
                matches = glob.iglob(path) if re.search(r"[*?[]", word) else [path]
                is_target = command.program in ("cp", "mv") and word == command.words[-1]
                yield from ((match, reads_folders and not is_target) for match in matches)
