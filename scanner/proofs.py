"""Claims, runs and verdicts as plain values. The ``verify`` package fills them in."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Kind = Literal["tests", "lint", "types", "build"]
FactKind = Literal["commit", "pushed", "merged", "clean", "file"]


class Verdict(StrEnum):
    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    REFUTED = "refuted"
    STALE = "stale"
    UNVERIFIABLE = "unverifiable"


class TestStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


class Strength(StrEnum):
    """What closed a contract that has a check."""

    STRONG = "strong"
    WEAK = "weak"
    APPROVED = "approved"


@dataclass(frozen=True, slots=True)
class Claim:
    """A statement that tests, lint, types or a build pass, as a note makes it."""

    text: str
    line: int = 1
    kind: Kind = "tests"
    command: str | None = None
    claimed: int | None = None
    cwd: str | None = None
    commit: str | None = None
    min_coverage: float | None = None
    is_check: bool = False
    """It says only that its command passes, as a contract's check does."""
    is_partial: bool = False
    beside: str | None = None
    """The words before its command, one of which may be the folder that it ran in."""


@dataclass(frozen=True, slots=True)
class Fact:
    """A statement about Git or a file."""

    text: str
    line: int
    kind: FactKind
    subject: str | None = None
    """A commit, a branch or a path. None is whatever its author had checked out."""
    target: str | None = None
    """The branch that it is said to be merged into."""
    is_certain: bool = True
    """It can only be about this repository, so it can be refuted."""


@dataclass(frozen=True, slots=True)
class Run:
    """One execution of a command on one tree, or the reason why there was none."""

    id: str
    at: str
    checkout: str
    command: str
    key: str | None = None
    tree: str | None = None
    kind: Kind | None = None
    tool: str | None = None
    seconds: float = 0.0
    exit_code: int | None = None
    passed: int | None = None
    failed: int | None = None
    coverage: float | None = None
    obstacle: str | None = None
    """Why this run proves nothing, with the next step. Such a run is never reused."""
    cause: str | None = None
    """Why the command failed, as far as its output shows."""
    missing_files: tuple[str, ...] = ()
    missing_variables: tuple[str, ...] = ()
    output: str = ""
    kinds: tuple[Kind, ...] = ()
    """Everything that the command checks, when that is more than ``kind``."""
    skipped: int | None = None
    counted_from: Literal["report", "printed"] | None = None
    sandboxed: bool = False
    built_by: str | None = None
    """The build that ran in the copy before the command."""
    brought: tuple[str, ...] = ()
    """The first few of the ignored files that came along as harmless."""
    notices_errors: bool = False
    """The command was seen to fail on broken source."""
    claimed: int | None = None
    """The count that the run was asked to reach."""
    seen_passing: bool = False
    """Its author's session had been seen passing on this tree."""
    ignored: str | None = None
    """A stamp of the checkout's ignored files, if the result depends on them."""
    history: str | None = None
    """A stamp of the checkout's branches and index, if the command used git."""
    unproved: tuple[Kind, ...] = ()
    """The kinds of check that may have failed though the command passed."""
    selects_nothing: bool = False
    """The runner found no test to run."""
    cwd: str | None = None
    needs_network: bool = False
    trials: int = 1
    """How many times the command was started."""
    is_examined: bool = True
    """If it failed, we have looked into why."""
    tests: dict[str, TestStatus] = field(default_factory=dict, hash=False)
    """By name. The journal leaves them out."""
    flaky: tuple[str, ...] = ()
    """The tests that failed, and passed when they were run again."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A working tree as Git's objects, uncommitted files included."""

    commit: str
    tree: str
    head: str | None = None
    branch: str | None = None
    dirty: bool = False
    nested: str | None = None
    """A hash of the files of its submodules, which the tree doesn't hold."""
    store: str | None = None
    """Our folder of the objects that the checkout's repository lacks."""


class Outcome(StrEnum):
    """What a proof comes to. The first that applies."""

    UNVERIFIABLE = "unverifiable"
    REFUTED = "refuted"
    HELD = "held"
    STRONG = "strong"
    WEAK = "weak"


@dataclass(frozen=True, slots=True)
class Spot:
    """A function, a constant or a whole file that was changed."""

    file: str
    line: int
    name: str


@dataclass(frozen=True, slots=True)
class CodeFinding:
    """Something in the new source that a reviewer must see."""

    kind: str
    file: str
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class SealedCount:
    """All that a change's author may learn of the tests that are kept from it."""

    passed: int
    failed: int


@dataclass(frozen=True, slots=True)
class TestLists:
    proving: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    failing_before: tuple[str, ...] = ()
    """They failed in the base, and still do."""
    flaky: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    """As they stood in the base, they fail now."""
    added: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ProofReport:
    """What runs have shown about the change from a base to a head."""

    outcome: Outcome
    reason: str
    base: str
    head: str
    runs: int = 0
    tests: TestLists = TestLists()
    untested: tuple[Spot, ...] = ()
    findings: tuple[CodeFinding, ...] = ()
    untried: tuple[Spot, ...] = ()
    """Those that there was no time, or no way, to disable by themselves."""
    only_tests_call: tuple[Spot, ...] = ()
    unloaded: tuple[str, ...] = ()
    """The changed files that the check never loads."""
    notes: tuple[str, ...] = ()
    """Where the method was weaker than usual."""
    unexamined: tuple[str, ...] = ()
    """The changed files that couldn't be searched for findings."""
    sealed: SealedCount | None = None


class Sort(StrEnum):
    NO_WORSE = "no_worse"
    PRE_EXISTING = "pre_existing"
    ADDED = "added"


@dataclass(frozen=True, slots=True)
class Comparison:
    """A claim that compares work with its base, and doesn't say that a check passes."""

    sort: Sort
    kind: Kind
    command: str | None
    count: int | None
    """How many tests were added."""
    names: tuple[str, ...]
    """The tests that its sentence names."""
    text: str
    line: int


@dataclass(frozen=True, slots=True)
class Difference:
    """How one check's results differ from those of the base."""

    kind: Kind
    command: str
    broken: tuple[str, ...] = ()
    """Old tests that fail only now. The command stands for them if it names none."""
    new_failures: tuple[str, ...] = ()
    failing_before: tuple[str, ...] = ()
    added: int | None = None
    more_errors: int = 0
    """How many more errors a check that isn't tests reports, if it failed in the base too."""


@dataclass(frozen=True, slots=True)
class Judgement:
    """A verdict with its reason, and the run that it rests on."""

    verdict: Verdict
    reason: str | None = None
    run: Run | None = None
    host: str | None = None
    """The other host whose verdict this is. Then nothing ran here."""
    has_regressed: bool = False
    """It is stale because it was verified on an earlier tree, and fails on this one."""
