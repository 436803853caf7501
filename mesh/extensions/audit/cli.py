"""``mesh audit``."""

import os
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from mesh.agents import memory_of
from mesh.cli.terminal import AsJson, emit, open_workspace, paint, say, warn, working
from mesh.dialogs.caller import identify
from mesh.workspace import Workspace
from recall.given import text_in
from scanner.dialogs.directory import Dialog
from scanner.text.quote import one_line

if TYPE_CHECKING:
    from mesh.extensions.audit.plan_audit import Audit

_COLOURS = {"new": "green", "exists": "yellow", "in_progress": "yellow", "conflicts": "red"}


def audit(
    plan: Annotated[str, typer.Argument(metavar="PLAN", help="A Markdown file; - reads stdin.")],
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 unless all tasks are new and all locks hold.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find tasks of a plan that are done, owed or decided against.

    Example: mesh audit docs/plans/coupons.md
    """
    from mesh.extensions.audit.plan_audit import audit_plan
    from mesh.extensions.audit.report import audit_json, broken_locks

    workspace = open_workspace()
    file = None if plan == "-" else os.path.realpath(plan)
    if file:
        text = text_in(file, workspace.settings.limits)
    else:
        text = "\n".join(sys.stdin.buffer.read().decode("utf-8-sig", "replace").splitlines())
    with working("auditing"):
        result = audit_plan(workspace, _dialog(workspace), text, file)
    faults = [*broken_locks(result), *result.problems]
    emit(audit_json(result)) if as_json else _print(result, faults)
    if check and (faults or any(task.finding != "new" for task in result.tasks)):
        raise typer.Exit(1)


def _dialog(workspace: Workspace) -> Dialog:
    """Return the caller's dialog, or a stand-in for it.

    A checkout that has not joined has files and memory all the same, and stays unjoined.
    """
    caller = identify(workspace)
    checkout, project = caller.place.checkout, caller.place.project
    family = workspace.state.directory.of_project(project)
    group, memory = family[0].group if family else None, (memory_of(workspace.home, project),)
    stranger = Dialog("", "", checkout, project, joined="", group=group, memory=memory)
    return caller.known_dialog(workspace) or stranger


def _print(result: "Audit", faults: list[str]) -> None:
    from mesh.extensions.audit.report import place_of

    for audited in result.tasks:
        finding = paint(f"{audited.finding:11}", _COLOURS[audited.finding])
        print(f"{finding}  {one_line(audited.task.text, 200)}")
        for statement in audited.evidence:
            say(f"{'':15}{one_line(place_of(statement))}: {one_line(statement.text, 160)}")
    counts = Counter[str](audited.finding for audited in result.tasks)
    say("\n" + ", ".join(f"{counts[finding]} {finding}" for finding in _COLOURS))
    for fault in faults:
        say(one_line(fault), "yellow")
    if result.reason:
        warn(f"only words were compared: {result.reason}.")
