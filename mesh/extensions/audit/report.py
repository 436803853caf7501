"""An audit as JSON, and as a few lines for a session."""

from dataclasses import asdict
from typing import Any

from mesh.extensions.audit.plan_audit import Audit
from mesh.extensions.audit.statements import Statement
from scanner.text.quote import inert, quoted

_TOLD = 6


def audit_json(audit: Audit) -> dict[str, Any]:
    tasks = [
        {
            "text": audited.task.text,
            "line": audited.task.line,
            "finding": audited.finding,
            "evidence": list(map(_evidence_json, audited.evidence)),
        }
        for audited in audit.tasks
    ]
    return {
        "tasks": tasks,
        "locks": list(map(asdict, audit.locked)),
        "problems": audit.problems,
        "mode": "lexical" if audit.reason else "hybrid",
        "reason": audit.reason,
    }


def place_of(statement: Statement) -> str:
    place = f"{statement.file}:{statement.line}" if statement.line else statement.file
    return f"{statement.source} {statement.remark or place}"


def broken_locks(audit: Audit) -> list[str]:
    verbs = {"changed": "has changed since it was locked", "missing": "is locked but missing"}
    broken = (file for file in audit.locked if file.state in verbs)
    return [f"{file.file} {verbs[file.state]} ({file.lock})." for file in broken]


def briefing_of(audit: Audit, file: str | None) -> tuple[str, str] | None:
    """Return a line for the person and the text for the model, if there is anything to say."""
    order = ("conflicts", "in_progress", "exists")
    flagged = [task for finding in order for task in audit.tasks if task.finding == finding]
    lines = [
        f"{audited.finding}: {quoted(audited.task.text, 100)}, by "
        f"{inert(place_of(audited.evidence[0]), 200)} {quoted(audited.evidence[0].text, 120)}"
        for audited in flagged[:_TOLD]
    ]
    if len(flagged) > _TOLD:
        lines.append(f"{len(flagged) - _TOLD} more: `mesh audit {inert(file or 'PLAN')}`")
    lines += map(inert, [*broken_locks(audit), *audit.problems][:3])
    if not lines:
        return None
    if not flagged:
        return f"Plan audit: {lines[0]}", "\n  ".join(["Plan audit:", *lines])
    headline = f"Plan audit: {len(flagged)} of {len(audit.tasks)} tasks may not be new work."
    advice = "Check the evidence, then reuse what is there or tell the user why not."
    return headline, "\n  ".join([headline, advice, *lines])


def _evidence_json(statement: Statement) -> dict[str, Any]:
    return {key: getattr(statement, key) for key in ("source", "file", "line", "text", "remark")}
