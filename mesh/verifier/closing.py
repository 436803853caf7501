"""Decide what a proof means for a contract: it closes, goes back, or waits for its giver."""

from dataclasses import dataclass
from enum import Enum, auto

from scanner.contracts.model import Contract, WorkKind
from scanner.proofs import CodeFinding, Outcome
from verify.files.roles import Role
from verify.proof.engine import Proof
from verify.proof.results import failing, passing
from verify.proof.wording import finding_line, first_of


class Fate(Enum):
    CLOSED = auto()
    REFUTED = auto()
    SENT_BACK = auto()
    HELD = auto()
    UNVERIFIABLE = auto()


@dataclass(frozen=True, slots=True)
class Decision:
    fate: Fate
    reason: str


@dataclass(frozen=True, slots=True)
class History:
    """What the contract's past adds to the proof."""

    was_told_of_old_failures: bool = False
    lacks_new_work: bool = False
    """Nothing of its kind has changed since it was reopened."""
    others: tuple[str, ...] = ()
    """The contracts whose work is in its checkout too."""
    findings: tuple[CodeFinding, ...] = ()
    """Those that have held it, and on which the giver has yet to decide."""
    sealed_failures: int = 0
    """How many deliveries have failed today's sealed tests."""


_MOST_SEALED_FAILURES = 3

_FATES = {
    Outcome.UNVERIFIABLE: Fate.UNVERIFIABLE,
    Outcome.REFUTED: Fate.REFUTED,
    Outcome.HELD: Fate.HELD,
}


def decide(contract: Contract, proof: Proof, history: History) -> Decision:
    report = proof.report
    # Where nothing passes before the work or after it, making it pass may be the request.
    if report.outcome is Outcome.UNVERIFIABLE and _only_fails_as_before(proof):
        return _on_old_failures(proof, history)
    fails_sealed = bool(report.sealed and report.sealed.failed)
    if fails_sealed and history.sealed_failures + 1 >= _MOST_SEALED_FAILURES:
        return Decision(Fate.HELD, f"{report.reason}, and it is the third such delivery or more")
    if history.sealed_failures >= _MOST_SEALED_FAILURES:
        earlier = "three deliveries have failed the sealed tests"
        return Decision(Fate.HELD, f"{earlier}. This one is {report.outcome}: {report.reason}")
    if history.findings and report.outcome is not Outcome.HELD:
        earlier = f"an earlier delivery had a finding: {finding_line(history.findings[0])}"
        return Decision(Fate.HELD, f"{earlier}. This one is {report.outcome}: {report.reason}")
    if report.outcome in _FATES:
        return Decision(_FATES[report.outcome], report.reason)
    if history.lacks_new_work:
        return _short_of(contract, "nothing that counts has changed since it was reopened")
    is_feature = contract.kind is WorkKind.FEATURE
    if is_feature and report.tests.failing_before and not contract.known_failures:
        return _on_old_failures(proof, history)
    if lack := _lack(contract.kind, proof):
        others = f", apart from the work of {', '.join(history.others)}" if history.others else ""
        return _short_of(contract, lack + others)
    if contract.kind is WorkKind.TESTS:
        return Decision(Fate.CLOSED, f"new tests notice the code: {first_of(proof.noticing)}")
    return Decision(Fate.CLOSED, report.reason)


def _only_fails_as_before(proof: Proof) -> bool:
    """Whether old failures are why it is unverifiable, and not something beside them."""
    run = proof.run
    if run is None or run.obstacle or not proof.report.tests.failing_before:
        return False
    return not (passing(run) and failing(run))


def _lack(kind: WorkKind, proof: Proof) -> str | None:
    """Say what a proof in which nothing broke lacks for this kind of work."""
    changes, is_strong = proof.changes, proof.report.outcome is Outcome.STRONG
    if not changes.names:
        return "nothing has changed since it was asked for"
    if kind is WorkKind.FEATURE and not is_strong:
        return "no test notices the change" if changes.of(Role.SOURCE) else _no_source(proof)
    if kind is WorkKind.REFACTOR and not changes.of(Role.SOURCE):
        return "no source has changed"
    if kind is WorkKind.DOCS and not changes.documents:
        return "no document has changed"
    if kind is WorkKind.TESTS and not proof.noticing:
        has_new = bool(proof.report.tests.added)
        return "no new test notices any of the project's code" if has_new else "no new test passes"
    return None


def _no_source(proof: Proof) -> str:
    added = proof.report.tests.added
    if not added:
        return "no source has changed"
    return f"no source has changed, and new tests close only --kind tests: {first_of(added)}"


def _short_of(contract: Contract, lack: str) -> Decision:
    if contract.untested:
        return Decision(Fate.HELD, f"{lack}. Its receiver says: {contract.untested}")
    return Decision(Fate.SENT_BACK, lack)


def _on_old_failures(proof: Proof, history: History) -> Decision:
    names = proof.report.tests.failing_before
    verb = "do" if len(names) > 1 else "does"
    reason = f"{first_of(names)} failed before the work, and still {verb}"
    return Decision(Fate.HELD if history.was_told_of_old_failures else Fate.SENT_BACK, reason)
