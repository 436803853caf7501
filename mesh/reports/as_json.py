"""Contracts, claims and the graph as the JSON that programs rely on. Keys are only ever added."""

from datetime import datetime
from typing import Any

from mesh.briefing.status_words import in_words
from mesh.merging.landed import is_landed
from mesh.reports.proofs import proof_json
from mesh.verifier.claim_status import check_standing
from mesh.verifier.note_claims import NoteClaim
from mesh.verifier.note_facts import JudgedFact
from mesh.workspace import Workspace
from scanner.contracts.graph import Graph
from scanner.contracts.model import Contract, Status
from scanner.journal.records import Conflict
from scanner.problems import Problem
from scanner.proofs import Judgement

Json = dict[str, Any]


def first_sight(workspace: Workspace, contract: Contract) -> datetime | None:
    deliveries, key = workspace.state.deliveries, f"contract:{contract.key}"
    return min(
        filter(None, (deliveries.first_sight(key, d.id) for d in contract.owers)), default=None
    )


def delivery_of(workspace: Workspace, contract: Contract) -> str:
    """Return how far the request has come: ``sent``, ``shown`` or ``accepted``."""
    if contract.holder or contract.delivery or contract.status is Status.ACCEPTED:
        return "accepted"
    return "shown" if first_sight(workspace, contract) else "sent"


def contract_json(workspace: Workspace, contract: Contract, now: datetime) -> Json:
    judgement = check_standing(workspace, contract)
    delivered = contract.work.snapshot if contract.work else None
    proof = contract.current_proof
    return {
        "id": contract.id,
        "giver": contract.giver,
        "receiver": contract.receiver,
        "deliverable": contract.deliverable,
        "deadline": contract.deadline,
        "status": contract.status,
        "state": in_words(contract),
        "agent": contract.agent,
        "overdue": contract.is_overdue(now),
        "check": contract.check,
        "min_passed": contract.min_passed,
        "verdict": judgement and judgement.verdict,
        "reason": judgement and judgement.reason,
        "verdict_host": judgement and judgement.host,
        "file": contract.file,
        "after": contract.after,
        "delivery": delivery_of(workspace, contract),
        "opened_at": contract.opened,
        "shown_at": first_sight(workspace, contract),
        "closed_at": contract.closed,
        "changed_tests": contract.proof.changed_tests if contract.proof else (),
        "blocked_by": workspace.state.blockers_of(contract) if contract.is_open else (),
        "landed": is_landed(workspace, contract),
        "kind": contract.kind,
        "proof": contract.strength,
        "evidence": proof_json(proof.report) if proof and proof.report else None,
        "held": contract.held,
        "disputed": contract.disputed,
        "sealed_tests": len(contract.sealed_tests),
        "note": contract.note,
        "commit": delivered and delivered.head,
        "branch": delivered and delivered.branch,
        "dirty": delivered and delivered.dirty,
        "changed_files": contract.work.changed_files if contract.work else (),
        "history": [
            {"at": e.at, "who": e.who, "what": e.what, "refused": e.refused, "file": e.file}
            for e in contract.history
        ],
    }


def problem_json(problem: Problem) -> Json:
    return {"file": problem.file, "line": problem.line, "message": problem.message}


def claim_json(filed: NoteClaim, judgement: Judgement) -> Json:
    claim, run = filed.claim, judgement.run
    return {
        "id": filed.id,
        "file": filed.file,
        "line": claim.line if filed.file else None,
        "text": claim.text,
        "kind": claim.kind,
        "command": claim.command,
        "claimed": claim.claimed,
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "verdict_host": judgement.host,
        "passed": run and run.passed,
        "failed": run and run.failed,
        "checkout": filed.place.checkout if filed.place and not judgement.host else None,
        "tree": run and run.tree,
        "ran_at": run.at if run and run.exit_code is not None else None,
        "command_run": run.command if run and run.exit_code is not None else None,
    }


def fact_json(judged: JudgedFact) -> Json:
    return {
        "file": judged.file,
        "line": judged.fact.line,
        "text": judged.fact.text,
        "kind": judged.fact.kind,
        "verdict": judged.judgement.verdict,
        "reason": judged.judgement.reason,
    }


def conflict_json(conflict: Conflict) -> Json:
    return {"dialogs": conflict.dialogs, "files": list(conflict.files), "kind": conflict.kind}


def graph_json(graph: Graph) -> Json:
    edges = [
        {
            "id": edge.contract.id,
            "giver": edge.contract.giver,
            "receiver": edge.contract.receiver,
            "deliverable": edge.contract.deliverable,
            "deadline": edge.contract.deadline,
            "status": edge.contract.status,
            "overdue": edge.overdue,
            "after": edge.contract.after,
            "waits_for": edge.waits_for,
            "blocks": edge.blocks,
        }
        for edge in graph.edges
    ]
    return {
        "nodes": graph.dialogs,
        "edges": edges,
        "cycles": graph.cycles,
        "warnings": graph.warnings,
    }
