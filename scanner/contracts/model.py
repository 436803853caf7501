"""A contract, and the steps and proofs that make it what it is."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash
from scanner.proofs import ProofReport, Snapshot, Strength, Verdict


class Status(StrEnum):
    OUTSTANDING = "outstanding"
    ACCEPTED = "accepted"
    DELIVERED = "delivered"
    CONSUMED = "consumed"
    DECLINED = "declined"
    CANCELLED = "cancelled"
    EXPIRED = "expired"

    @property
    def in_words(self) -> str:
        """The status as people say it. JSON and notes keep the words of the format."""
        return {"consumed": "done", "delivered": "waiting for its check"}.get(self, str(self))

    @property
    def is_open(self) -> bool:
        return self in (Status.OUTSTANDING, Status.ACCEPTED, Status.DELIVERED)


class Review(StrEnum):
    APPROVED = "approved"
    REOPENED = "reopened"


class WorkKind(StrEnum):
    """What is asked for, which decides the evidence on which it closes."""

    FEATURE = "feature"
    REFACTOR = "refactor"
    TESTS = "tests"
    DOCS = "docs"
    CHORE = "chore"


@dataclass(frozen=True, slots=True)
class AcceptanceTest:
    path: str
    """Where it goes in the receiver's project."""
    digest: str


@dataclass(frozen=True, slots=True)
class Work:
    """What a receiver had when it said "done"."""

    snapshot: Snapshot
    changed_files: tuple[str, ...]
    dialog: str
    false_facts: tuple[str, ...] = ()
    """What its note said about Git or a file that wasn't so."""
    base: Snapshot | None = None
    """What its checkout would have held without it. Its ``head`` is the commit it began at."""
    added: int | None = None
    removed: int | None = None
    """In lines."""


@dataclass(frozen=True, slots=True)
class Step:
    """What one version of one note changed about a contract."""

    id: str
    contract: str
    file: str
    folder: str
    line: int
    digest: str
    written: datetime
    seen: datetime
    values: dict[str, str]
    writer: str | None = None
    """The id of the dialog that was seen writing the note."""
    witnessed: bool = False
    """The writer was seen with exactly these bytes."""
    by_person: bool = False
    origin: str | None = None
    """The other host that it came from."""
    judged_by_runs: bool = False
    from_git: bool = False
    session: str | None = None

    @property
    def names_both_parties(self) -> bool:
        return bool(self.values.get("giver") and self.values.get("receiver"))


@dataclass(frozen=True, slots=True)
class Proof:
    """What running a contract's check showed about one delivery."""

    at: datetime
    delivery: str
    check: str
    min_passed: int | None
    verdict: Verdict
    reason: str | None
    run: str
    changed_tests: tuple[str, ...] = ()
    origin: str | None = None
    """The other host that ran it."""
    strength: Strength | None = None
    is_held: bool = False
    diff: str = ""
    """What became of the tests and settings, if it is held."""
    is_sent_back: bool = False
    """Nothing broke, but it isn't yet shown to be done."""
    report: ProofReport | None = None


@dataclass(frozen=True, slots=True)
class Freeing:
    """We saw that whoever had taken a contract on can't go on."""

    at: datetime
    reason: str


@dataclass(frozen=True, slots=True)
class Event:
    """A line of a contract's history. A refused one changed nothing."""

    id: str
    at: datetime
    who: str
    what: str
    file: str | None = None
    refused: bool = False
    dialog: str | None = None
    kind: str = ""
    """``opened``, ``amended``, ``held``, ``disputed``, a status, a review or a verdict."""
    session: str | None = None
    deed: str | None = None
    """What a reviewer should know of: ``finding``, ``tampering`` or ``self-approval``."""


@dataclass(frozen=True, slots=True)
class Contract:
    id: str
    giver: str
    receiver: str
    file: str
    line: int
    opened: datetime
    opener: Dialog | None = None
    asker: Dialog | None = None
    """The giver's dialog, once there is one."""
    owers: tuple[Dialog, ...] = ()
    """The dialogs that the receiver's name reaches, the main checkout first."""
    receivers: tuple[Dialog, ...] = ()
    """The same with no regard to groups, so that a new wall undoes nothing that they said."""
    holder: Dialog | None = None
    """The one of them that accepted or delivered."""
    deliverable: str = ""
    deadline: datetime | None = None
    check: str | None = None
    min_passed: int | None = None
    after: tuple[str, ...] = ()
    status: Status = Status.OUTSTANDING
    closed: datetime | None = None
    delivery: str | None = None
    """The id of the step that last said "done"."""
    proof: Proof | None = None
    history: tuple[Event, ...] = ()
    judged_by_runs: bool = False
    """It was opened by a release that keeps starting points."""
    kind: WorkKind = WorkKind.FEATURE
    known_failures: bool = False
    """Tests that failed at the start may go on failing."""
    untested: str | None = None
    """Why its receiver says that no test can show the work."""
    strict: bool = False
    acceptance_tests: tuple[AcceptanceTest, ...] = ()
    sealed_tests: tuple[str, ...] = ()
    """The ids under which we keep them. Even their names are kept from the receiver."""
    agent: str | None = None
    """The client that a worker for it should run."""
    disputed: str | None = None
    """Why its receiver says that a test or the request is wrong, until the giver answers."""
    unread: str | None = None
    """A mistake in its note, by which its check or count may have been lost."""
    strength: Strength | None = None
    note: str | None = None
    """What the receiver said with "done"."""
    work: Work | None = None
    by_person: bool = False
    """The person typed it, in the giver's checkout."""
    rejected: Snapshot | None = None
    """What was delivered before it was last reopened."""

    @property
    def key(self) -> str:
        return self.id.lower()

    @property
    def is_open(self) -> bool:
        return self.status.is_open

    @property
    def owed_by(self) -> tuple[Dialog, ...]:
        return (self.holder,) if self.holder else self.owers

    @property
    def owner(self) -> Dialog | None:
        """The dialog to whose group it belongs."""
        return self.asker or self.opener or next(iter(self.receivers), None)

    @property
    def current_proof(self) -> Proof | None:
        """The proof of the latest delivery, under today's terms."""
        proof = self.proof
        terms = (self.delivery, self.check, self.min_passed)
        return proof if proof and (proof.delivery, proof.check, proof.min_passed) == terms else None

    @property
    def sent_back(self) -> str | None:
        """Why its last delivery wasn't enough, if nothing has been delivered since."""
        proof = self.current_proof if self.is_open else None
        return proof.reason if proof and proof.is_sent_back else None

    @property
    def needs_proof(self) -> bool:
        return bool(self.check or self.unread)

    @property
    def proof_terms(self) -> str:
        return short_hash(self.check, self.acceptance_tests, *self.sealed_tests)

    @property
    def freed(self) -> str | None:
        """Why it is back with its giver, if nobody has said anything since."""
        last = next((event for event in reversed(self.history) if not event.refused), None)
        return last.what.partition(": ")[2] if last and last.kind == "freed" else None

    @property
    def awaits_giver(self) -> bool:
        return bool(self.held or self.disputed)

    @property
    def held(self) -> str | None:
        """Why it waits for the giver's review, if it does."""
        if self.status is not Status.DELIVERED:
            return None
        if self.unread:
            return f"a term of its note can't be read: {self.unread}"
        proof = self.current_proof
        return proof.reason if proof and proof.is_held else None

    def involves(self, dialogs: set[str]) -> bool:
        """Say whether these ids take in its giver, or both its chief receiver and its holder."""
        owing = {dialog.id for dialog in (*self.owers[:1], *self.owed_by[:1])}
        return bool((self.asker and self.asker.id in dialogs) or (owing and owing <= dialogs))

    def can_become(self, status: Status) -> bool:
        """Say whether the contract may move to ``status``.

        A closed contract stays so, except that a late answer closes an expired one.
        """
        is_done = status in (Status.DELIVERED, Status.CONSUMED)
        return self.is_open or (is_done and self.status is Status.EXPIRED and not self.needs_proof)

    def is_overdue(self, now: datetime) -> bool:
        return self.is_open and self.deadline is not None and self.deadline < now
