"""Raise alerts on prompts and commands, hear their answers, and remind once of the rest."""

import os
from collections.abc import Iterator
from itertools import islice

from mesh.briefing.notices import Notice, Rank
from mesh.embedder.extra import why_no_model
from mesh.events import (
    Decision,
    Event,
    Prompted,
    Remark,
    SessionStarted,
    Stopping,
    Tool,
    ToolRequested,
)
from mesh.extensions.common.text_vectors import Vectors
from mesh.extensions.drift import responses
from mesh.extensions.drift.answers import HOW_TO_ANSWER, answers_in
from mesh.extensions.drift.calibration import Calibration, anchor_file, calibration_of
from mesh.extensions.drift.dangers import danger_in
from mesh.extensions.drift.state import OPEN, Alert, Turn, alerts_in
from mesh.hook_context import HookContext, Hooks
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.text.quote import inert, one_line, quoted

_KEPT_CHARS = 480
_MOST_ADMISSIONS = 3
_MOST_NOTES = 200
_MOST_REMINDERS = 5


def prepare(hook: HookContext, _: Event) -> None:
    """Have the anchors calibrated by the time that the model can read a prompt."""
    _calibration(hook).begin()


def score_prompt(hook: HookContext, event: Prompted) -> Iterator[Notice]:
    vector = hook.found.vector if hook.found else None
    if vector is None:
        return
    calibration = _calibration(hook)
    gauge = calibration.gauge()
    if problem := calibration.problem:
        text = f"No prompt is scored for drift: {inert(problem)}"
        yield Notice("anchors", short_hash(problem), Rank.PROBLEM, text, for_person=text)
    if gauge is None or len(gauge.centre) != len(vector):
        return
    prompt, factors = event.text, alerts_in(hook.workspace).factors
    reading = gauge.reweighted(factors).read(prompt, vector)
    if reading.alert:
        alert = _raise(hook, "prompt", prompt, reading.reason, reading.action, reading.anchor)
        if alert:
            yield _notice(alert, reading.reason)
            # Feedback is judged on this prompt too, by a hook that can't wait for the model.
            calibration.vectors.keep({alert.text: vector})


def score_final_message(hook: HookContext, event: Stopping) -> Iterator[Remark]:
    """Tell the person. Sending the turn back would only teach the agent to keep quiet."""
    from mesh.extensions.drift.admissions import admissions, is_outright

    found = admissions(event.message) if hook.settings.drift.prompts else iter(())
    for sentence, request in islice(found, _MOST_ADMISSIONS):
        if is_outright(request) or _would_alert(hook, request):
            reason = f"the agent's final message says {quoted(sentence, 200)}"
            action = "Check what was left out before you rely on this work."
            if alert := _raise(hook, "message", sentence, reason, action):
                _turn(hook).raised = []
                yield Remark(f"Drift alert {alert.alert_id}: {reason}.")
            return


def _would_alert(hook: HookContext, prompt: str) -> bool:
    from mesh.embedder import client

    recall = hook.settings.recall
    has_model = recall.enabled and not why_no_model(recall)
    gauge = _calibration(hook).gauge() if has_model else None
    vectors = client.encode(hook.workspace.home, [prompt], wait=False) if gauge else None
    if not (gauge and vectors):
        return False
    return gauge.reweighted(alerts_in(hook.workspace).factors).read(prompt, vectors[0]).alert


def watch_command(hook: HookContext, event: ToolRequested) -> Iterator[Notice | Decision]:
    if event.call.tool is not Tool.SHELL:
        return
    command, checkout = event.call.command, hook.dialog.checkout
    danger = danger_in(command, hook.origin.cwd or checkout, checkout)
    if danger and (mode := hook.settings.drift.commands) != "off":
        reason = f"{quoted(command, 120)} {danger.reason}"
        alert = _raise(hook, "command", command, reason, danger.action)
        if alert:
            yield _notice(alert, reason)
        if mode == "ask":
            name = f"Drift alert {alert.alert_id}" if alert else "Dialog Mesh"
            yield Decision(f"{name}: this command {danger.reason}.", may_ask=True)


def hear_answers(hook: HookContext, event: Stopping) -> Iterator[Notice]:
    """Take the answers in the final message and in new notes; remind once of what is left."""
    workspace, message = hook.workspace, event.message[-30_000:]
    cited, raised = answers_in(message), _turn(hook).raised
    _turn(hook).raised = []
    if not (cited or raised):
        return

    def alerts() -> list[Alert]:
        known = alerts_in(workspace).all
        return [known[key] for key in dict.fromkeys([*raised, *cited]) if key in known]

    responses.answer_from(workspace, message, "message")
    responses.answer_from_notes(workspace, [a for a in alerts() if a.status == OPEN], _MOST_NOTES)
    for alert in alerts():
        if alert.status == OPEN and alert.alert_id in raised:
            text = f"Drift alert {alert.alert_id} has no answer: {_spelled(alert)}"
            yield Notice(f"unanswered:{alert.alert_id}", "", Rank.REFUTED, text)
    responses.reweight(workspace, alerts(), wait=False)


def _raise(
    hook: HookContext, kind: str, text: str, reason: str, action: str, anchor: str | None = None
) -> Alert | None:
    """Raise an alert, and return it.

    The same words draw no second alert while the first is open, and none once it is false.
    """
    workspace, kept = hook.workspace, one_line(text, _KEPT_CHARS)
    alert = alerts_in(workspace).latest(hook.dialog.id, kept)
    if alert and alert.status == "fp":
        return None
    if not (alert and alert.status == OPEN and alert.session == hook.session.id):
        alert_id = f"a-{os.urandom(4).hex()}"
        workspace.record_or_hold(
            records.AlertRaised(
                alert_id=alert_id,
                dialog=hook.dialog.id,
                session=hook.session.id,
                about=kind,
                text=kept,
                reason=reason,
                action=action,
                anchor=anchor,
                cursor=workspace.catalog.cursor(),
            )
        )
        alert = alerts_in(workspace).all[alert_id]
        _turn(hook).raised = [*_turn(hook).raised, alert_id][-_MOST_REMINDERS:]
    return alert


def _notice(alert: Alert, reason: str) -> Notice:
    name = f"Drift alert {alert.alert_id}"
    told, shown = f"{name}: {_spelled(alert)}", f"{name}: {reason}."
    return Notice(f"alert:{alert.alert_id}", "", Rank.REFUTED, told, for_person=shown)


def _spelled(alert: Alert) -> str:
    answer = f"`mesh drift ack {alert.alert_id}`, {HOW_TO_ANSWER}"
    return f"{alert.reason}. {alert.action} Answer with {answer}."


def _calibration(hook: HookContext) -> Calibration:
    settings = hook.settings
    file = anchor_file(hook.workspace, hook.dialog, settings.drift.anchors)
    return calibration_of(
        file, Vectors(hook.workspace.home, settings.recall.model), settings.limits
    )


def _turn(hook: HookContext) -> Turn:
    return hook.session.state_of("drift", Turn())


HOOKS = Hooks(
    main={
        SessionStarted: (prepare,),
        Prompted: (score_prompt,),
        ToolRequested: (watch_command,),
        Stopping: (hear_answers, score_final_message),
    }
)
