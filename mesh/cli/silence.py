"""``mesh dismiss``, ``snooze``, ``forget``, ``pause`` and ``resume``."""

from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say
from mesh.dialogs.caller import identify
from mesh.reports.dismiss import silence
from mesh.workspace import now
from mesh.workspace.supervision import call_supervisor
from scanner.contracts.deadlines import parse_when
from scanner.errors import BadInput
from scanner.journal import records

Id = Annotated[str, typer.Argument(metavar="ID")]


def dismiss(subject: Id, as_json: AsJson = False) -> None:
    """Stop hearing of a contract, message, claim or problem. The thing itself is unchanged.

    Example: mesh dismiss cnt_0a1b2c3d
    """
    workspace = open_workspace()
    subject = silence(workspace, identify(workspace), subject, None)
    emit({"id": subject, "until": None}) if as_json else say(f"Dismissed {subject}.")


def snooze(
    subject: Id,
    span: Annotated[str, typer.Option("--for", metavar="WHEN", help="2h, 3d or a date.")],
    as_json: AsJson = False,
) -> None:
    """Stop hearing of something for a while. `--for 0s` undoes a snooze or a dismissal.

    Example: mesh snooze cnt_0a1b2c3d --for 2h
    """
    workspace, until = open_workspace(), parse_when(span, now())
    subject = silence(workspace, identify(workspace), subject, until)
    if as_json:
        emit({"id": subject, "until": until})
    else:
        say(f"Snoozed {subject} until {until.astimezone():%Y-%m-%d %H:%M}.")


def forget(name: Annotated[str, typer.Argument(metavar="DIALOG")], as_json: AsJson = False) -> None:
    """Hide a dialog and its contracts until it has a session again. No note is deleted.

    Example: mesh forget shop@coupon
    """
    workspace = open_workspace()
    identify(workspace).require_person("forget a dialog")
    dialog = workspace.state.directory.named(name)
    if not dialog:
        raise BadInput(f'no dialog is called "{name}". `mesh status` lists them.')
    workspace.record(records.DialogForgotten(dialog.id))
    emit({"dialog": dialog.name}) if as_json else say(f"Forgot {dialog.name}.")


def pause(as_json: AsJson = False) -> None:
    """Silence every session, and stop the workers and unasked runs. Mail waits.

    Example: mesh pause
    """
    _set_paused(True, as_json)


def resume(as_json: AsJson = False) -> None:
    """Undo `mesh pause`.

    Example: mesh resume
    """
    _set_paused(False, as_json)


def _set_paused(paused: bool, as_json: bool) -> None:
    workspace = open_workspace(scan=False)
    identify(workspace).require_person("pause or resume the mesh")
    workspace.record(records.Paused(paused))
    workspace.announce()
    call_supervisor(workspace)
    if as_json:
        emit({"paused": paused})
    else:
        say("Paused. `mesh resume` undoes it." if paused else "Resumed.")
