"""The verdicts that go with a note when a search returns it."""

from typing import Any

from mesh.merging.branch_notes import unlanded_branch
from mesh.reports.as_json import fact_json
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import claims_in
from mesh.verifier.note_facts import false_facts
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog

_MOST_ROWS = 30


def verdicts_json(
    workspace: Workspace, file: str, reader: Dialog | None, trees: Trees
) -> dict[str, Any]:
    """Return a note's claims, its refuted facts, and its branch if that isn't in main."""
    note = workspace.note_in_full(file)
    if note is None:
        return {"claims": [], "facts": [], "unlanded_branch": None}
    claims = []
    for filed in claims_in(workspace, note)[:_MOST_ROWS]:
        verdict = standing(workspace, filed, trees).verdict
        claims.append({"id": filed.id, "text": filed.claim.text, "verdict": verdict})
    facts = [fact_json(fact) for fact in false_facts(workspace, note)[:_MOST_ROWS]]
    branch = unlanded_branch(workspace, file, reader)
    return {"claims": claims, "facts": facts, "unlanded_branch": branch}
