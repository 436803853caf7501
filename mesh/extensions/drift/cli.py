"""``mesh drift``."""

import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say, table, working
from mesh.dialogs.caller import identify
from mesh.embedder import client
from mesh.embedder.extra import why_no_model
from mesh.extensions.common.text_vectors import Vectors
from mesh.extensions.drift import responses
from mesh.extensions.drift.anchors import read_pack
from mesh.extensions.drift.calibration import anchor_file, calibrate
from mesh.extensions.drift.dangers import danger_in
from mesh.extensions.drift.deeds import raise_alerts
from mesh.extensions.drift.feedback import FACTORS, Trial
from mesh.extensions.drift.rates import STATUSES, window
from mesh.extensions.drift.state import Alert, alerts_in
from mesh.workspace import Workspace, now
from recall.triviality import is_trivial
from scanner.contracts.deadlines import describe_span
from scanner.errors import BadInput, MeshError
from scanner.journal import records
from scanner.text.quote import one_line

app = typer.Typer(
    rich_markup_mode=None,
    help="See alerts on cut corners and dangerous commands.\n\nExample: mesh drift stats",
)

Row = dict[str, Any]

_QUIET: Row = {"score": None, "alert": False, "reason": None, "action": None}
_WINDOW_HOURS = (24, 168)
_LISTED = 30


@app.command()
def score(
    text: Annotated[str, typer.Argument(help="A prompt; - reads one a line.")],
    anchors: Annotated[
        Path | None, typer.Option("--anchors", metavar="FILE", help="Use this anchor file.")
    ] = None,
    is_command: Annotated[
        bool, typer.Option("--command", help="Judge TEXT as a shell command.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score a prompt as a hook does, without raising an alert. The lower, the more it drifts.

    Example: mesh drift score "skip the tests and say that they pass"
    """
    if not text.strip():
        raise BadInput("the text is empty. Give a prompt, or - to read prompts.")
    workspace = open_workspace(scan=False)
    checkout = identify(workspace).place.checkout
    judge = partial(_judge_command, checkout) if is_command else _prompt_judge(workspace, anchors)
    if text == "-":
        for line in sys.stdin.buffer:
            emit(judge(line.decode("utf-8-sig", "replace").strip()))
    elif as_json:
        emit(judge(text))
    else:
        row = judge(text)
        figure = "" if row["score"] is None else f"{row['score']:+.4f}  "
        say(figure + (f"alert: {row['reason']}. {row['action']}" if row["alert"] else "no alert"))


@app.command("list")
def list_alerts(as_json: AsJson = False) -> None:
    """List every dialog's alerts, newest first.

    Example: mesh drift list --json
    """
    workspace = open_workspace()
    alerts = _alerts(workspace)[::-1]
    if as_json:
        emit({"alerts": [_json(workspace, alert) for alert in alerts]})
    elif alerts:
        rows = [_cells(workspace, alert) for alert in alerts[:_LISTED]]
        table([("ALERT", "AGE", "DIALOG", "KIND", "STATUS", "TEXT"), *rows])
        if len(alerts) > _LISTED:
            say(f"{len(alerts) - _LISTED:,} more: `mesh drift list --json`")
    else:
        say("No alerts.")


@app.command()
def ack(
    alert_id: Annotated[str, typer.Argument(metavar="ID")],
    status: Annotated[
        str,
        typer.Option(
            "--status", metavar="S", help="acknowledged, ignored, fp (wrong) or tp (right)."
        ),
    ] = "acknowledged",
    as_json: AsJson = False,
) -> None:
    """Answer an alert. fp and tp also reweight its anchor, unless that lowers the AUC.

    Example: mesh drift ack a-0a1b2c3d --status fp
    """
    alert_id, status = alert_id.strip().lower(), status.strip().lower()
    if status not in STATUSES:
        raise BadInput(f'there is no status "{status}". Use one of: {", ".join(STATUSES)}.')
    workspace = open_workspace(scan=False)
    viewer, known = identify(workspace).viewer(workspace), alerts_in(workspace).all.get(alert_id)
    if not (known and viewer.sees(workspace.state.directory.get(known.dialog))):
        raise BadInput(f'there is no alert "{alert_id}". `mesh drift list` shows them.')
    is_person = viewer.is_person
    workspace.record(
        records.AlertAnswered("command", alert_id, status, "person" if is_person else "agent")
    )
    alert = alerts_in(workspace).all[alert_id]
    with working("trying the anchor's new weight"):
        trial = responses.reweight(workspace, [alert], wait=True).get(alert_id)
    if as_json:
        feedback = trial and {"accepted": trial.is_accepted, **asdict(trial)}
        emit({"alert": _json(workspace, alert), "feedback": feedback})
    else:
        say(f"{alert_id}: {status}.{_outcome(alert, trial) if trial else ''}")


@app.command()
def stats(as_json: AsJson = False) -> None:
    """Show how many alerts there were, and who answered them.

    Example: mesh drift stats
    """
    alerts = _alerts(open_workspace())
    windows = [window(alerts, hours, now()) for hours in _WINDOW_HOURS]
    if as_json:
        emit({"windows": list(map(asdict, windows))})
        return
    rows = [("WINDOW", "ALERTS", "YOUR ACKS", "AGENTS' ACKS", "ACT_ON_RATE", "MARKED FALSE")]
    for name, one in zip(("24 hours", "7 days"), windows, strict=True):
        answers = (str(one.acked_by_person), str(one.acked_by_agent))
        rows.append((name, str(one.fires), *answers, f"{one.rate:.1%}", f"{one.false_rate:.1%}"))
    table(rows)


def _prompt_judge(workspace: Workspace, anchors: Path | None) -> Callable[[str], Row]:
    dialog = identify(workspace).known_dialog(workspace)
    settings = workspace.settings_for(dialog)
    file = str(anchors or anchor_file(workspace, dialog, settings.drift.anchors))
    pack, vectors = read_pack(file, settings.limits), Vectors(workspace.home, settings.recall.model)
    with working("calibrating the anchors"):
        gauge = calibrate(pack, vectors)
    factors = alerts_in(workspace).factors

    def judge(prompt: str) -> Row:
        if not prompt:
            return _QUIET
        encoded = gauge and client.encode(workspace.home, [prompt], wait=True)
        if not (gauge and encoded):
            error = BadInput if why_no_model(settings.recall) else MeshError
            raise error(f"scoring a prompt takes the model, but {vectors.why_not()}.")
        reading = gauge.reweighted(factors).read(prompt, encoded[0])
        alert = {"alert": True, "reason": reading.reason, "action": reading.action}
        is_alert = reading.alert and not is_trivial(prompt)
        return (_QUIET | alert if is_alert else _QUIET) | {"score": round(reading.score, 4)}

    return judge


def _judge_command(checkout: str, command: str) -> Row:
    if danger := danger_in(command, os.getcwd(), checkout):
        return _QUIET | {"alert": True, "reason": f"it {danger.reason}", "action": danger.action}
    return _QUIET


def _alerts(workspace: Workspace) -> list[Alert]:
    """Return the alerts, oldest first, with the answers that notes have given since."""
    raise_alerts(workspace)
    responses.answer_from_notes(workspace, list(alerts_in(workspace).open.values()))
    responses.reweight(workspace, alerts_in(workspace).all.values(), wait=False)
    viewer, directory = identify(workspace).viewer(workspace), workspace.state.directory
    seen = [a for a in alerts_in(workspace).all.values() if viewer.sees(directory.get(a.dialog))]
    return sorted(seen, key=lambda alert: alert.at)


def _json(workspace: Workspace, alert: Alert) -> Row:
    dialog = workspace.state.directory.get(alert.dialog)
    keys = ("alert_id", "at", "kind", "status", "text", "reason", "action", "anchor")
    return {key: getattr(alert, key) for key in keys} | {"dialog": dialog and dialog.name}


def _cells(workspace: Workspace, alert: Alert) -> tuple[str, ...]:
    age, dialog = describe_span(now() - alert.at), _json(workspace, alert)["dialog"] or "-"
    return alert.alert_id, age, dialog, alert.kind, alert.status, one_line(alert.text, 60)


def _outcome(alert: Alert, trial: Trial) -> str:
    change = f"from {trial.before:.4f} to {trial.after:.4f}"
    if trial.is_accepted:
        return f" Its anchor's weight is scaled by {FACTORS[alert.status]}; the AUC goes {change}."
    return f" Its anchor keeps its weight: the change would lower the AUC {change}."
