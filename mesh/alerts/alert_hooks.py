"""Raise alerts on prompts and commands, hear their answers, and remind once of the rest."""

import os

from mesh.alerts import responses
from mesh.alerts.dangers import danger_in
from mesh.alerts.gauges import Calibration, anchor_file, calibration_of
from mesh.alerts.text_vectors import Vectors
from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from recall.drift.answers import HOW_TO_ANSWER, answers_in
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.journal.alerts import OPEN, Alert
from scanner.text.quote import inert, one_line, quoted

_KEPT_CHARS = 480
_MOST_NOTES = 200
_MOST_REMINDERS = 5


def prepare(turn: HookContext) -> None:
    """Have the anchors calibrated by the time that the model can read a prompt."""
    settings = turn.settings
    if settings.drift.prompts and settings.recall.enabled and settings.recall.model:
        _calibration(turn).begin()


def score_prompt(turn: HookContext) -> None:
    if turn.query_vector is None or not turn.settings.drift.prompts:
        return
    calibration = _calibration(turn)
    gauge = calibration.gauge()
    if problem := calibration.problem:
        text = f"No prompt is scored for drift: {inert(problem)}"
        turn.tell(Notice("anchors", short_hash(problem), Rank.PROBLEM, text, for_person=text))
    if gauge is None or len(gauge.centre) != len(turn.query_vector):
        return
    prompt, factors = turn.text("prompt"), turn.workspace.state.alerts.factors
    reading = gauge.reweighted(factors).read(prompt, turn.query_vector)
    if reading.alert:
        alert = _raise(turn, "prompt", prompt, reading.reason, reading.action, reading.anchor)
        if alert:
            # Feedback is judged on this prompt too, by a hook that can't wait for the model.
            calibration.vectors.keep({alert.text: turn.query_vector})


def watch_command(turn: HookContext) -> None:
    if turn.tool != "Bash":
        return
    command, checkout = turn.text("tool_input", "command"), turn.dialog.checkout
    danger = danger_in(command, turn.text("cwd") or checkout, checkout)
    if danger and (mode := turn.settings.drift.commands) != "off":
        reason = f"{quoted(command, 120)} {danger.reason}"
        alert = _raise(turn, "command", command, reason, danger.action)
        if mode == "ask":
            name = f"Drift alert {alert.alert_id}" if alert else "Dialog Mesh"
            turn.decide("ask", f"{name}: this command {danger.reason}.")


def hear_answers(turn: HookContext) -> None:
    """Take the answers in the final message and in new notes; remind once of what is left."""
    workspace, message = turn.workspace, turn.text("last_assistant_message")[-30_000:]
    cited, raised = answers_in(message), turn.session.scratch.pop("alerts", [])
    if not (cited or raised):
        return

    def alerts() -> list[Alert]:
        known = workspace.state.alerts.all
        return [known[key] for key in dict.fromkeys([*raised, *cited]) if key in known]

    responses.answer_from(workspace, message, "message")
    responses.answer_from_notes(workspace, [a for a in alerts() if a.status == OPEN], _MOST_NOTES)
    for alert in alerts():
        if alert.status == OPEN and alert.alert_id in raised:
            text = f"Drift alert {alert.alert_id} has no answer: {_spelled(alert)}"
            turn.tell(Notice(f"unanswered:{alert.alert_id}", "", Rank.REFUTED, text))
    responses.reweight(workspace, alerts(), wait=False)


def _raise(
    turn: HookContext, kind: str, text: str, reason: str, action: str, anchor: str | None = None
) -> Alert | None:
    """The same words draw no second alert while the first is open, and none once it is false."""
    workspace, kept = turn.workspace, one_line(text, _KEPT_CHARS)
    alert = workspace.state.alerts.latest(turn.dialog.id, kept)
    if alert and alert.status == "fp":
        return None
    if not (alert and alert.status == OPEN and alert.session == turn.session.id):
        alert_id = f"a-{os.urandom(4).hex()}"
        workspace.record_or_hold(
            records.AlertRaised(
                alert_id=alert_id,
                dialog=turn.dialog.id,
                session=turn.session.id,
                about=kind,
                text=kept,
                reason=reason,
                action=action,
                anchor=anchor,
                cursor=workspace.catalog.cursor(),
            )
        )
        alert = workspace.state.alerts.all[alert_id]
        earlier = turn.session.scratch.get("alerts", [])
        turn.session.scratch["alerts"] = [*earlier, alert_id][-_MOST_REMINDERS:]
    name = f"Drift alert {alert.alert_id}"
    told, shown = f"{name}: {_spelled(alert)}", f"{name}: {reason}."
    turn.tell(Notice(f"alert:{alert.alert_id}", "", Rank.REFUTED, told, for_person=shown))
    return alert


def _spelled(alert: Alert) -> str:
    answer = f"`mesh drift ack {alert.alert_id}`, {HOW_TO_ANSWER}"
    return f"{alert.reason}. {alert.action} Answer with {answer}."


def _calibration(turn: HookContext) -> Calibration:
    settings = turn.settings
    file = anchor_file(turn.workspace, turn.dialog, settings.drift.anchors)
    return calibration_of(
        file, Vectors(turn.workspace.home, settings.recall.model), settings.limits
    )
