"""Record the checks that a session runs by itself."""

import contextlib
import os
from pathlib import Path

from msgspec.structs import replace

from mesh.client import mesh_shell
from mesh.events import Prompted, Tool, ToolFinished
from mesh.hook_context import HookContext
from mesh.runtime.sessions import Launch
from scanner.git import GitError, git
from scanner.journal.records import ObservedRun
from scanner.text.secrets import mask

_TAIL = 30_000
_KEPT_LAUNCHES = 10
_KEEP_OUTPUT = ("tee", "tail", "head", "grep")


def observe_run(hook: HookContext, event: ToolFinished) -> None:
    call, result = event.call, event.result
    if call.tool is not Tool.SHELL or result.was_interrupted:
        return
    if result.task:
        _remember_launch(hook, event)
        return
    output = _tail(result.output_file) or result.output
    _record(hook, call.command, output, result.succeeded, hook.origin.cwd)


def observe_background_run(hook: HookContext, event: Prompted) -> None:
    """Record a background check when its end is announced.

    A launch proves nothing, but the notification of its end does, for the tree at launch.
    """
    task = event.finished
    if task and (launch := hook.session.stop_gate.launches.pop(task.id, None)):
        _record(hook, launch.command, _tail(launch.output), task.succeeded, launch.cwd, launch.tree)


def _remember_launch(hook: HookContext, event: ToolFinished) -> None:
    from verify.observed import observe

    if observe(event.call.command, "", True):
        gate, tree = hook.session.stop_gate, hook.trees.needed_for("a run", hook.place.checkout)
        launch = Launch(mask(event.call.command), hook.origin.cwd, event.result.output_file, tree)
        earlier = list(gate.launches.items())[-_KEPT_LAUNCHES:]
        gate.launches = dict([*earlier, (event.result.task, launch)])


def _record(
    hook: HookContext, command: str, output: str, succeeded: bool, cwd: str, tree: str | None = None
) -> None:
    from verify.observed import observe

    seen = observe(command[:_TAIL], output[-_TAIL:], succeeded)
    if not seen:
        return
    start = os.path.realpath(cwd or hook.dialog.checkout)
    where = _where_it_ran(seen.command, start)
    checkout = hook.place_of(where).checkout
    folder = os.path.relpath(where, checkout)
    # After `cd sub && pytest` the event's cwd is already `sub`.
    is_root = folder == "." or folder.startswith("..") or seen.command.startswith("cd ")
    if (
        seen.is_unclear
        or folder.startswith("..")
        or _changes_files(command[:_TAIL], start, checkout)
    ):
        tree = None
    else:
        tree = tree or hook.trees.needed_for("a run", checkout)
    record = ObservedRun(
        dialog=hook.dialog.id,
        session=hook.session.id,
        command=mask(seen.command)[:2000],
        cwd=None if is_root else folder,
        kinds=seen.kinds,
        passed=seen.passed,
        tree=tree,
        count=seen.count,
        checkout=None if checkout == hook.dialog.checkout else checkout,
    )
    hook.workspace.record_or_hold(record)
    if seen.passed_anyway:
        hook.workspace.record_or_hold(replace(record, kinds=seen.passed_anyway, passed=True))


def _changes_files(line: str, cwd: str, checkout: str) -> bool:
    """Whether the line also changes the checkout, so that we never saw the files it checked."""
    from verify.commands.kinds import kinds_of
    from verify.observed import rewrites_checkout

    if rewrites_checkout(line):
        return True
    written: set[str] = set()
    is_check = False
    for command in mesh_shell.commands(line, cwd):
        # A check may keep its own output in a file.
        is_check = bool(kinds_of(command.words)) or (is_check and command.program in _KEEP_OUTPUT)
        if not is_check and command.program not in ("mkdir", "install"):
            written.update(map(command.path, command.writes))
    inside = sorted(path for path in written if Path(path).is_relative_to(checkout))
    return bool(inside) and not _are_ignored(inside, checkout)


def _are_ignored(paths: list[str], checkout: str) -> bool:
    # A folder that is gone matches a pattern such as `dist/` only with its slash.
    asked = [path + ending for path in paths for ending in ("", "/")]
    try:
        printed = git(
            Path(checkout), os.environ, "-c", "core.quotePath=false", "check-ignore", *asked
        )
    except GitError:
        return False
    return {line.rstrip("/") for line in printed.splitlines()}.issuperset(paths)


def _where_it_ran(command: str, cwd: str) -> str:
    """Return the folder in which a command line's last command ran.

    After a `cd` out of its folders, the agent is put back where it was.
    """
    *_, check = mesh_shell.commands(command, cwd)
    return os.path.realpath(check.cwd) if os.path.isdir(check.cwd) else cwd


def _tail(path: str) -> str:
    """Read the end of an output file.

    The event holds only the start of a long output, and the summary is at its end.
    """
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL, 0))
            return file.read().decode(errors="replace")
    return ""
