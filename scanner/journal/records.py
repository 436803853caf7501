"""Every kind of journal record. A class's ``tag`` is the ``kind`` on disk.

Stored records must open in every later release, so never rename or remove a field, and give a new
one a default. A field that equals its default isn't written.
"""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from scanner.contracts.deadlines import parse_time
from scanner.contracts.model import Review, Status, Work, WorkKind
from scanner.dialogs.addresses import Address
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.proofs import Comparison, Difference, ProofReport, Run, Snapshot, Strength, Verdict

Moment = Annotated[datetime, Meta(tz=True)]

UNSTAMPED = datetime.min.replace(tzinfo=UTC)


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    at: Moment = UNSTAMPED
    """When it was written. The journal fills this in."""
    imported: dict[str, str] | None = None
    """The key and digest of the other host's record that this one was made from."""
    origin: str | None = None
    """The other host that it came from."""

    is_routine: ClassVar[bool] = False
    """It changes nothing that anyone is told, and losing it in a crash costs only a repeat."""
    extension: ClassVar[str] = ""
    """The extension that folds it. Without one, `State` does."""


# Dialogs


class DialogSaved(Record, frozen=True, tag="dialog"):
    dialog: Dialog

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.dialog.joined)


class DialogForgotten(Record, frozen=True, tag="forget"):
    dialog: str


class Paused(Record, frozen=True, tag="pause"):
    paused: bool


class RemoteSet(Record, frozen=True, tag="remote"):
    url: str | None
    name: str


# Notes, contracts and messages


class BranchWork(Struct, frozen=True):
    """What a checkout had that main lacked."""

    head: str
    branch: str | None
    is_committed: bool
    """If not, main had ``head``, and all the work was in uncommitted files."""


class Writer(Record, frozen=True, tag="writer"):
    """Who was seen writing a note. Without a digest, it was only about to."""

    file: str
    digest: str | None
    dialog: str | None
    session: str | None
    person: bool | None = None
    work: BranchWork | None = None
    """The note may describe this work, which doesn't hold in main yet."""


class StepTaken(Record, frozen=True, tag="step"):
    """What one version of one note changed about a contract."""

    id: str
    contract: str
    file: str
    folder: str
    line: int
    digest: str
    written: Moment
    values: dict[str, str]
    writer: str | None = None
    by_person: bool = False
    judged_by_runs: bool = False
    """A contract that this step opens closes only on proof of work."""
    from_git: bool = False
    """Git put this version of the note there, as when another branch is checked out."""

    def __post_init__(self) -> None:
        """Check the values now, since a contract is folded only when someone asks for it."""
        values = self.values
        Status(values.get("status") or Status.OUTSTANDING)
        Review(values.get("review") or Review.APPROVED)
        WorkKind(values.get("kind") or WorkKind.FEATURE)
        int(values.get("min_passed") or 0)
        for key in ("deadline", "issued_at", "consumed_at"):
            if values.get(key):
                _check_time(values[key])


class MessageSent(Record, frozen=True, tag="message"):
    message: str
    file: str
    folder: str
    address: Address
    text: str
    written: Moment


class Notified(Record, frozen=True, tag="notified"):
    """``delivery.notify`` has run. For other things than deadlines, these name the occasion."""

    contract: str
    deadline: str


# Verification


class Trusted(Record, frozen=True, tag="trust"):
    project: str
    settings: dict[str, Any]
    """What the project said about running commands at that time, with `granted`."""
    granted: dict[str, list[str]]
    """What the person added, such as allowed commands."""


class SandboxSeen(Record, frozen=True, tag="sandbox"):
    """Whether an agent's latest session in a project was sandboxed."""

    project: str
    agent: str
    is_on: bool


class MandateGiven(Record, frozen=True, tag="mandate"):
    """The person wants this project's agents to carry out the contracts of these dialogs."""

    project: str
    givers: tuple[str, ...]
    """Their ids, or ``all``."""


class Granted(Record, frozen=True, tag="granted"):
    """What the person lets us do in a project while they are away."""

    project: str
    land: bool = False
    workers: int = 0


class Distrusted(Record, frozen=True, tag="distrust"):
    project: str


class ClaimQueued(Record, frozen=True, tag="wish"):
    claim: str
    file: str
    dialog: str
    why: str


class ClaimUnqueued(Record, frozen=True, tag="unwish"):
    claim: str


class RunMade(Record, frozen=True, tag="run"):
    run: Run


class ClaimJudged(Record, frozen=True, tag="check"):
    claim: str
    file: str | None
    dialog: str | None
    text: str
    contracts: tuple[str, ...]
    run: str
    borrowed: bool
    verdict: Verdict
    reason: str | None


class ObservedRun(Record, frozen=True, tag="ran"):
    """A check that a session ran by itself."""

    dialog: str
    session: str
    command: str
    cwd: str | None
    kinds: tuple[str, ...]
    passed: bool
    tree: str | None
    count: int | None = None
    checkout: str | None = None
    """Set if it ran in another checkout than its dialog's."""

    is_routine: ClassVar[bool] = True


class FactSeen(Record, frozen=True, tag="fact"):
    """A note's statement about Git, and the repository at that time if we saw it."""

    fact: str
    head: str | None = None
    was_false: bool = False

    is_routine: ClassVar[bool] = True


class GuardWeakened(Record, frozen=True, tag="weakened"):
    """An agent changed a setting in ``.mesh.toml``. None is for no word on it."""

    project: str
    setting: str
    written: Any
    counted: Any
    """What holds for as long as the file says ``written``, until the person confirms that."""


class ProofAwaited(Record, frozen=True, tag="asked"):
    """Someone is waiting for this delivery's check, whatever ``verify.auto`` says."""

    delivery: str
    dialog: str | None = None
    until: Moment | None = None
    """A result that comes before this is printed to that dialog's agent."""


class DeliveryJudged(Record, frozen=True, tag="proof"):
    contract: str
    delivery: str
    check: str
    min_passed: int | None
    run: str
    verdict: Verdict
    reason: str | None
    changed_tests: tuple[str, ...]
    strength: Strength | None = None
    is_held: bool = False
    diff: str = ""
    is_sent_back: bool = False
    report: ProofReport | None = None


class StartKept(Record, frozen=True, tag="start"):
    """A receiver's tree when a contract was opened, unless it couldn't be read."""

    contract: str
    dialog: str
    snapshot: Snapshot | None


class StartChecked(Record, frozen=True, tag="start_checked"):
    """The run of a contract's check on its starting point."""

    contract: str
    terms: str
    tree: str
    run: str | None
    failing: tuple[str, ...] = ()
    sealed: str | None = None
    """What the giver should know of its sealed tests, such as that they pass already."""


class WorkDelivered(Record, frozen=True, tag="work"):
    contract: str
    delivery: str
    work: Work


class SessionStartKept(Record, frozen=True, tag="session_start"):
    """A checkout's files before a session first changed any."""

    dialog: str
    session: str
    snapshot: Snapshot

    is_routine: ClassVar[bool] = True


class TurnEnded(Record, frozen=True, tag="turn"):
    """A turn may have changed files, or has compared them with the session's start."""

    dialog: str
    session: str
    turn: str
    claims: tuple[Comparison, ...] = ()

    is_routine: ClassVar[bool] = True


class TurnChecked(Record, frozen=True, tag="turn_checked"):
    dialog: str
    session: str
    turn: str
    seconds: float
    tree: str | None = None
    """None if the check was cancelled."""
    differences: tuple[Difference, ...] = ()
    untrue: dict[str, str] = {}
    """Why, for the words of each claim that is false."""


class JobFailed(Record, frozen=True, tag="job_failed"):
    """An error of ours ended one of the verifier's jobs."""

    job: str
    subject: str
    dialog: str
    reason: str


class TestsHashed(Record, frozen=True, tag="baseline"):
    """The test files that a check named when it was asked for."""

    contract: str
    check: str
    checkout: str
    files: dict[str, str]


class ContractFreed(Record, frozen=True, tag="freed"):
    """Whoever had taken it on can't go on, so it is back with its giver."""

    contract: str
    reason: str


# Workers


class WorkerState(StrEnum):
    WORKING = "working"
    RESTING = "resting"
    WAITING = "waiting"
    """For its model's API to take requests again."""
    STOPPED = "stopped"
    GIVEN_UP = "given up"
    KEPT = "kept"
    """It has finished, but its worktree holds something that is nowhere else."""
    RETIRED = "retired"


class Worker(Struct, frozen=True, omit_defaults=True):
    name: str
    project: str
    contract: str
    agent: str
    state: WorkerState = WorkerState.RESTING
    checkout: str = ""
    branch: str | None = None
    """Only if we made it, and the worktree."""
    is_set_up: bool = False
    is_prepared: bool = False
    """It has the work of its contract's prerequisites."""
    conversation: str | None = None
    client: tuple[int, float] | None = None
    """The pid and start time of what it is running."""
    turns: int = 0
    seconds: float = 0.0
    deaths: int = 0
    errors: int = 0
    """How many turns in a row an error of the API has ended."""
    is_cut: bool = False
    """Its last turn didn't get to its end."""
    ended: float = 0.0
    retry_at: float = 0.0
    cause: str | None = None
    refused: tuple[str, ...] = ()
    told: tuple[str, ...] = ()
    """The mail that was there when its last turn began."""


class WorkerChanged(Record, frozen=True, tag="worker"):
    worker: Worker


# Worktrees and main


class Conflict(Struct, frozen=True):
    dialogs: tuple[str, str]
    """By name. Main goes by its branch's if no checkout has it."""
    kind: Literal["text", "tests"]
    files: dict[str, tuple[int, ...]]
    """With about where in each."""
    reason: str | None = None


class ConflictsFound(Record, frozen=True, tag="conflicts"):
    project: str
    conflicts: tuple[Conflict, ...]


class LandingTried(Record, frozen=True, tag="landing"):
    dialog: str
    commit: str | None
    """Where main is now, if it landed."""
    reason: str
    output: str
    by: str | None
    """The dialog whose agent tried it."""
    head: str | None = None
    """The worktree's commit at that time."""
    deliveries: tuple[str, ...] = ()
    """The done work that is left waiting, by the step that delivered it."""
    contracts: tuple[str, ...] = ()
    """Those whose work landed."""
    is_refusal: bool = False
    is_for_agent: bool = True
    """The worktree's own agent can put it right."""
    is_approved: bool = False
    is_pushed: bool = False
    """``commit`` went into a pull request, and main hasn't moved."""


class PullRequestMade(Record, frozen=True, tag="pull_request"):
    """Work was pushed for a pull request. Without an address, opening it was left to the person."""

    remote: str
    branch: str
    commit: str
    into: str
    """The branch that it is for, with its remote."""
    deliveries: tuple[str, ...]
    url: str | None


class MainMoved(Record, frozen=True, tag="main"):
    project: str
    commit: str


class WorkLanded(Record, frozen=True, tag="landed"):
    contract: str
    delivery: str
    commit: str


class WorkTakenOut(Record, frozen=True, tag="taken_out"):
    """Main no longer holds work that had landed."""

    contract: str
    delivery: str


class MainChecked(Record, frozen=True, tag="main_checked"):
    """A landed contract's check, run on a commit of main."""

    contract: str
    commit: str
    verdict: Verdict
    reason: str | None


# What sessions were told


class ContextBegan(Record, frozen=True, tag="context"):
    session: str
    dialog: str | None = None
    agent: str | None = None

    is_routine: ClassVar[bool] = True


class Shown(Record, frozen=True, kw_only=True, tag="shown"):
    session: str
    dialog: str
    at_start: bool = False
    items: dict[str, str]
    """The version of each notice, by its key."""

    is_routine: ClassVar[bool] = True


class WaitingChanged(Record, frozen=True, tag="waiting"):
    """A session began or ceased to wait for the person. Its own file says for what."""


class Silenced(Record, frozen=True, tag="silenced"):
    subject: str
    dialog: str | None
    """None for everyone."""
    until: Moment | None


# The extensions' records


class Share(Struct, frozen=True):
    impact: float
    uses: int


class OutcomeCounted(Record, frozen=True, tag="outcome"):
    subject: str
    notes: dict[str, Share]

    extension: ClassVar[str] = "tiers"


class AlertRaised(Record, frozen=True, tag="alert"):
    alert_id: str
    dialog: str
    session: str
    about: str
    text: str
    reason: str
    action: str
    anchor: str | None
    cursor: tuple[str, int]

    extension: ClassVar[str] = "drift"


class AlertAnswered(Record, frozen=True, tag="ack"):
    source: str
    alert_id: str
    status: str
    by: Literal["person", "agent"] | None = None

    extension: ClassVar[str] = "drift"


class AnchorReweighted(Record, frozen=True, tag="reweighted"):
    alert_id: str
    status: str
    factor: float
    auc: tuple[float | None, float | None]

    extension: ClassVar[str] = "drift"


class PlanSeen(Record, frozen=True, tag="planned"):
    file: str
    project: str

    extension: ClassVar[str] = "audit"


class Grant(Record, frozen=True, omit_defaults=False, tag="layer"):
    """A file's layer."""

    file: str
    layer: int
    by: str
    """One of person, policy, run, screening and taint."""
    checksum: str
    project: str | None = None
    """Nothing for a file that holds in every project."""
    text: str = ""
    """Layer 1 as it was pinned, which stands whatever happens to the file."""
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    premises: dict[str, str] = {}
    """The files that it builds on, with their checksums at the time."""
    sources: dict[str, str] = {}
    claims: tuple[str, ...] = ()
    checkout: str | None = None
    """Set when the fact names no source, and so rests on the tree that its run saw."""

    extension: ClassVar[str] = "layers"

    def __hash__(self) -> int:
        """Hash without the mappings, so that what follows from a set of grants can be cached."""
        return hash((self.file, self.layer, self.checksum))


class GrantWithdrawn(Record, frozen=True, tag="layer"):
    file: str
    layer: None

    extension: ClassVar[str] = "layers"


class BeliefDrifted(Record, frozen=True, tag="belief"):
    """A compaction summary contradicted layer 1 or 2."""

    project: str
    session: str
    file: str
    held: str
    said: str

    extension: ClassVar[str] = "layers"


class PackagePart(Struct, frozen=True):
    digest: str | None
    action: str


class PackageHashed(Record, frozen=True, tag="package"):
    root: str
    enabled: bool
    parts: dict[str, PackagePart]

    extension: ClassVar[str] = "gate"


class MemoryProposed(Record, frozen=True, tag="candidate"):
    candidate: str
    status: str
    draft: dict[str, str | tuple[str, ...]]
    project: str
    checkout: str
    scope: str
    session: str | None
    round: int
    number: int
    updates: str | None
    replaces: tuple[str, ...]
    resembles: str | None
    refused: str | None

    extension: ClassVar[str] = "memory"


class MemoryDecided(Record, frozen=True, tag="candidate"):
    candidate: str
    status: str

    extension: ClassVar[str] = "memory"


def _check_time(text: str) -> None:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        try:
            parse_time(text)
        except BadInput as error:
            raise ValueError(str(error)) from None
