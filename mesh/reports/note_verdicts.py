"""The verdicts that go with a note when a search returns it."""

from typing import Any

from mesh.reports.as_json import fact_json
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import claims_in
from mesh.verifier.note_facts import false_facts
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace

_MOST_ROWS = 30


def verdicts_json(workspace: Workspace, file: str, trees: Trees) -> dict[str, Any]:
    """Return a note's claims, and those of its facts that are refuted."""
    note = workspace.note_in_full(file)
    if note is None:
        return {"claims": [], "facts": []}
    claims = []
    for filed in claims_in(workspace, note)[:_MOST_ROWS]:
        verdict = standing(workspace, filed, trees).verdict
        claims.append({"id": filed.id, "text": filed.claim.text, "verdict": verdict})
    facts = [fact_json(fact) for fact in false_facts(workspace, note)[:_MOST_ROWS]]
    return {"claims": claims, "facts": facts}
