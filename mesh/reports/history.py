"""What has happened across dialogs, oldest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from mesh.briefing.proof_words import proof_of, work_of
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Event, Status
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import Viewer
from scanner.notes.catalog import Mark
from scanner.notes.note import read_body
from scanner.proofs import Verdict

_KINDS = {"opened": "asked", Status.CONSUMED: "done", Verdict.VERIFIED: "done"}
_LONGEST = 300


@dataclass(frozen=True, slots=True)
class Happening:
    at: datetime
    kind: str
    dialog: str | None
    subject: str
    text: str


Concerning = tuple[Happening, tuple[Dialog | None, ...]]
"""With the dialogs that it concerns. It belongs to the group of the first."""


def history(
    workspace: Workspace, since: datetime, dialog: Dialog | None, viewer: Viewer
) -> list[Happening]:
    """Return what ``viewer`` may see of what happened, to ``dialog`` or to anyone."""
    sources = (_contracts, _messages, _verdicts, _handoffs, _landings, _breakages)
    found = []
    for happening, parties in (pair for source in sources for pair in source(workspace)):
        is_wanted = happening.at >= since and (dialog is None or dialog in parties)
        if is_wanted and viewer.sees(next(filter(None, parties), None)):
            found.append(happening)
    return sorted(found, key=lambda happening: happening.at)


def _contracts(workspace: Workspace) -> Iterator[Concerning]:
    directory = workspace.state.directory
    for contract in workspace.state.contracts.values():
        for event in contract.history:
            if event.kind == Status.DELIVERED and event is not contract.history[-1]:
                continue
            actor = directory.get(event.dialog)
            if actor is None and event.file is None:
                actor = contract.holder
            name = actor.name if actor else contract.giver
            kind = _KINDS.get(event.kind, event.kind)
            happening = Happening(event.at, kind, name, contract.id, _told(contract, event))
            yield happening, (contract.owner, actor, *contract.owed_by)


def _told(contract: Contract, event: Event) -> str:
    request = f'"{contract.deliverable[:_LONGEST]}"'
    if event is contract.history[0]:
        return f"{event.who} asked {contract.receiver}: {request}"
    if event is contract.history[-1] and contract.status is Status.CONSUMED:
        proof = f"{contract.strength} proof: {proof_of(contract)}" if contract.strength else None
        parts = (proof or proof_of(contract) or "on its word", work_of(contract), contract.note)
        return f"{request} is done: {'; '.join(filter(None, parts))}"
    return f"{request}: {event.who} {event.what}"


def _messages(workspace: Workspace) -> Iterator[Concerning]:
    for message in workspace.state.messages.values():
        route = workspace.state.route(message)
        to = ", ".join(dialog.name for dialog in route.named) or route.unknown or "all"
        text = f'{route.sender} told {to}: "{message.text[:_LONGEST]}"'
        name = route.origin.name if route.origin else None
        happening = Happening(message.written, "message", name, message.id, text)
        yield happening, (route.origin, *route.readers)


def _verdicts(workspace: Workspace) -> Iterator[Concerning]:
    for record in workspace.state.evidence.verdicts:
        author = workspace.state.directory.get(record.dialog)
        text = f'"{record.text}": {record.reason}'
        name = author.name if author else None
        yield Happening(record.at, record.verdict, name, record.claim, text), (author,)


def _handoffs(workspace: Workspace) -> Iterator[Concerning]:
    for note in workspace.catalog.marked(Mark.HANDOFF):
        if author := workspace.state.author(note.file, note.folder):
            at = datetime.fromtimestamp(note.modified, UTC)
            text = read_body(note)[:_LONGEST]
            yield Happening(at, "handoff", author.name, note.file, text), (author,)


def _landings(workspace: Workspace) -> Iterator[Concerning]:
    for tried in workspace.state.merges.landings:
        if dialog := workspace.state.directory.get(tried.dialog):
            kind = "pushed" if tried.is_pushed else "landed" if tried.commit else "not_landed"
            yield (
                Happening(tried.at, kind, dialog.name, tried.commit or "", tried.reason),
                (dialog,),
            )


def _breakages(workspace: Workspace) -> Iterator[Concerning]:
    for contract in workspace.state.current_contracts():
        on_main = workspace.state.merges.on_main(contract)
        if on_main and (broken := on_main.broken):
            text = f"its check fails on main at {broken.commit[:7]}: {broken.reason}"
            happening = Happening(broken.at, "broken", contract.receiver, contract.id, text)
            yield happening, (contract.asker, *contract.owed_by)
