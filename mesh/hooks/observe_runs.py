"""Record the checks that a session runs by itself."""

import contextlib
import os

from msgspec.structs import replace

from mesh.client import mesh_shell
from mesh.events import Prompted, Tool, ToolFinished
from mesh.hook_context import HookContext
from mesh.runtime.sessions import Launch
from scanner.journal.records import ObservedRun
from scanner.text.secrets import mask

_TAIL = 30_000
_KEPT_LAUNCHES = 10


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
    where = _where_it_ran(seen.command, os.path.realpath(cwd or hook.dialog.checkout))
    checkout = hook.place_of(where).checkout
    folder = os.path.relpath(where, checkout)
    # After `cd sub && pytest` the event's cwd is already `sub`.
    is_root = folder == "." or folder.startswith("..") or seen.command.startswith("cd ")
    record = ObservedRun(
        dialog=hook.dialog.id,
        session=hook.session.id,
        command=mask(seen.command)[:2000],
        cwd=None if is_root else folder,
        kinds=seen.kinds,
        passed=seen.passed,
        tree=None if folder.startswith("..") else tree or hook.trees.needed_for("a run", checkout),
        count=seen.count,
        checkout=None if checkout == hook.dialog.checkout else checkout,
    )
    hook.workspace.record_or_hold(record)
    if seen.passed_anyway:
        hook.workspace.record_or_hold(replace(record, kinds=seen.passed_anyway, passed=True))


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
