"""The notes whose claims have passed lately."""

from scanner.journal.state import State
from scanner.proofs import Verdict


def verified_notes(state: State, project: str, verdicts_seen: int = 0) -> tuple[str, ...]:
    """Return the project's notes in which a claim was verified after that many verdicts."""
    unseen = state.evidence.verdict_count - verdicts_seen
    if not unseen:
        return ()
    dialogs = {dialog.id for dialog in state.directory.of_project(project)}
    latest = {judged.claim: judged for judged in list(state.evidence.verdicts)[-unseen:]}
    files = []
    for judged in latest.values():
        if judged.file and judged.dialog in dialogs and judged.verdict is Verdict.VERIFIED:
            files.append(judged.file)
    return tuple(dict.fromkeys(files))
