"""Record the answers to alerts, and let them reweight the anchors."""

from collections.abc import Collection, Iterator, Mapping

from mesh.extensions.common.text_vectors import Vectors
from mesh.extensions.drift.anchors import read_pack
from mesh.extensions.drift.answers import answers_in
from mesh.extensions.drift.calibration import anchor_file, calibrate
from mesh.extensions.drift.examples import Example, read_examples
from mesh.extensions.drift.feedback import FACTORS, Trial, auc
from mesh.extensions.drift.state import Alert, alerts_in
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.journal import records
from scanner.notes.catalog import Cursor
from scanner.notes.note import read_body

_LATEST_ANSWERS = 100


def answer(workspace: Workspace, statuses: Mapping[str, str], source: str) -> None:
    for alert_id, status in statuses.items():
        workspace.record_or_hold(records.AlertAnswered(source, alert_id, status))


def answer_from(workspace: Workspace, text: str, source: str) -> None:
    """Record the answers that a text gives.

    Prose answers only an open alert, so an old note can't undo a later `mesh drift ack`.
    """
    if waiting := alerts_in(workspace).open:
        said = answers_in(text)
        answer(workspace, {key: said[key] for key in said if key in waiting}, source)


def answer_from_notes(workspace: Workspace, alerts: Collection[Alert], most: int = -1) -> None:
    """Read up to ``most`` of the notes that changed since the oldest of ``alerts``."""
    if not alerts:
        return
    since = Cursor(*min(alerts, key=lambda alert: alert.at).cursor)
    for note in workspace.catalog.changes(since, most).notes:
        header = "\n".join(f"{key}: {value}" for key, value in note.fields.items())
        answer_from(workspace, f"{header}\n\n{read_body(note)}", note.file)


def reweight(workspace: Workspace, alerts: Collection[Alert], *, wait: bool) -> dict[str, Trial]:
    """Try each answer on its anchor. One that can't be tried now is left for the next command."""
    trials = {}
    for alert in list(filter(alerts_in(workspace).awaits_weighing, alerts)):
        if trial := _try(workspace, alert, wait):
            trials[alert.alert_id] = trial
            factor = FACTORS[alert.status] if trial.is_accepted else 1.0
            scores = (trial.before, trial.after)
            record = records.AnchorReweighted(alert.alert_id, alert.status, factor, scores)
            workspace.record_or_hold(record)
    return trials


def _try(workspace: Workspace, alert: Alert, wait: bool) -> Trial | None:
    assert alert.anchor
    dialog = workspace.state.directory.get(alert.dialog)
    settings = workspace.settings_for(dialog)
    vectors = Vectors(workspace.home, settings.recall.model)
    try:
        pack = read_pack(anchor_file(workspace, dialog, settings.drift.anchors), settings.limits)
    except BadInput:
        return None
    examples = [*read_examples(), *_answered(workspace)]
    gauge = calibrate(pack, vectors, wait=wait)
    found = gauge and vectors.of((example.text for example in examples), wait=wait)
    if not (gauge and found):
        return None
    factors = alerts_in(workspace).factors
    changed = factors | {alert.anchor: factors.get(alert.anchor, 1.0) * FACTORS[alert.status]}
    return Trial(*(auc(gauge.reweighted(each), examples, found) for each in (factors, changed)))


def _answered(workspace: Workspace) -> Iterator[Example]:
    alerts = alerts_in(workspace).all.values()
    judged = [alert for alert in alerts if alert.anchor and alert.status in FACTORS]
    return (Example(alert.text, alert.status == "tp") for alert in judged[-_LATEST_ANSWERS:])
