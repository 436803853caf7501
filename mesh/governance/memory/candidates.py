"""A candidate: a draft that waits for the person, as the journal holds it."""

from dataclasses import asdict, dataclass

from mesh.governance.ledger import latest
from mesh.governance.memory.drafts import Draft
from mesh.workspace import Workspace
from scanner.journal.log import Record, build


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    draft: Draft
    project: str
    checkout: str
    scope: str = "workspace"
    session: str | None = None
    round: int = 0
    """Candidates proposed between the same two prompts are one question to the person."""
    number: int = 1
    """Its place in that question."""
    updates: str | None = None
    replaces: tuple[str, ...] = ()
    resembles: str | None = None
    refused: str | None = None

    @property
    def type(self) -> str:
        return self.draft.type

    @property
    def text(self) -> str:
        return self.draft.text

    def to_json(self) -> dict[str, str | None]:
        keys = ("id", "type", "text", "refused", "scope", "project", "updates", "resembles")
        return {key: getattr(self, key) for key in keys}


def pending(workspace: Workspace, project: str | None = None) -> list[Candidate]:
    return [
        build(Candidate, record, id=name, draft=build(Draft, record["draft"]))
        for name, record in latest(workspace, "candidate", "candidate").items()
        if record.get("status") == "pending" and project in (None, record["project"])
    ]


def decided_texts(workspace: Workspace, project: str, scope: str) -> set[str]:
    """Return, case-folded, the texts that were approved or rejected for that store."""
    last = latest(workspace, "candidate", "candidate")
    return {
        record["draft"]["text"].casefold()
        for record in workspace.state.records("candidate")
        if (record.get("project"), record.get("scope")) == (project, scope)
        and last[record["candidate"]]["status"] != "pending"
    }


def proposal(candidate: Candidate) -> Record:
    values = {key: value for key, value in asdict(candidate).items() if key != "id"}
    return {"kind": "candidate", "candidate": candidate.id, "status": "pending", **values}


def decision(candidate: Candidate, status: str) -> Record:
    return {"kind": "candidate", "candidate": candidate.id, "status": status}
