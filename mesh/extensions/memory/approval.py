"""Show candidates to the person, and act on the reply. The terminal and the chat share this."""

from collections.abc import Mapping

from mesh.dialogs.caller import Caller
from mesh.extensions.memory.candidates import Candidate
from mesh.extensions.memory.memories import VARIANTS
from mesh.extensions.memory.proposals import approve, reject
from mesh.extensions.memory.render import variants_of
from mesh.extensions.memory.replies import Reply
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.text.quote import one_line

_WHOLE = 5000


def preview(number: int, candidate: Candidate) -> str:
    """Show all that approval would save."""
    draft = candidate.draft
    head = f"{number}. {candidate.id} [{one_line(draft.type, 30)}] {one_line(draft.text, _WHOLE)}"
    if candidate.refused:
        return f"{head}\n   refused: {one_line(candidate.refused)}"
    details = _details(candidate, variants_of(draft))
    return "\n".join([head, *(f"   {detail}" for detail in details)])


def summary(candidate: Candidate) -> str:
    """Say the same on one line, less the variants that only put a word before the text."""
    draft = candidate.draft
    details = _details(candidate, {key: getattr(draft, key) for key in VARIANTS})
    return " | ".join([f"[{draft.type}] {one_line(draft.text, _WHOLE)}", *details])


def _details(candidate: Candidate, variants: Mapping[str, str]) -> list[str]:
    draft = candidate.draft
    details = {
        **variants,
        "origin": draft.origin,
        "roles": ", ".join(draft.role),
        "depends on": ", ".join(draft.depends_on),
        "triggers": ", ".join(draft.triggers),
        "parent": ", ".join(draft.parent),
        "level": draft.level,
        "confidence": draft.confidence,
        "store": candidate.scope if candidate.scope != "workspace" else "",
        "updates": candidate.updates,
        "replaces": " / ".join(candidate.replaces),
        "possible duplicate of": candidate.resembles,
    }
    return [f"{key}: {one_line(value, _WHOLE)}" for key, value in details.items() if value]


def settle(
    workspace: Workspace, person: Caller, shown: Mapping[int, Candidate], reply: Reply
) -> list[str]:
    """Save what ``reply`` chooses, reject the rest, and return the files written."""
    if reply.ids and reply.action == "save":
        return approve(workspace, person, reply.ids)
    if reply.ids:
        reject(workspace, person, reply.ids)
        return []
    if unknown := [number for number in reply.numbers if number not in shown]:
        raise BadInput(f"no candidate {unknown[0]} is waiting, so nothing was saved.")
    numbers = (reply.numbers or tuple(shown)) if reply.action == "save" else ()
    files = approve(workspace, person, [shown[number].id for number in numbers], reply.note)
    reject(workspace, person, [shown[number].id for number in shown if number not in numbers])
    return files
