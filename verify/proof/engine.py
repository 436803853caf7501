"""Judge the change from a base to a head, test by test.

`prove` reads top to bottom in the order of the outcomes: unverifiable, refuted, held, strong, weak.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from scanner.errors import BadInput
from scanner.proofs import CodeFinding, Outcome, ProofReport, Run, Spot, TestLists
from scanner.text.lists import some
from scanner.text.secrets import mask
from verify.files.roles import Role, is_program_text, role_of
from verify.proof.changes import Changes, Comparison
from verify.proof.disabling import Disabling, Noticed
from verify.proof.findings.search import search_tree
from verify.proof.findings.suppressions import new_suppressions
from verify.proof.head_and_base import Compared, HeadAndBase, run_base
from verify.proof.lab import Lab
from verify.proof.new_tests import noticing_any_code
from verify.proof.obstacles import needs_more_than_the_sandbox, outdated_dependency
from verify.proof.old_command import for_old_tests
from verify.proof.old_tests import OldTestsTrial
from verify.proof.pieces import Piece, Sort, disabled, pieces_of
from verify.proof.reach import never_loaded, only_tests_call
from verify.proof.results import failing, has_failed, has_passed, passing, tests_in
from verify.proof.sealed import Sealed, SealedResult, SealedTests
from verify.proof.snapshots.shadow import Blob
from verify.proof.terms import Terms, terms_of
from verify.proof.wording import finding_line, first_of, sealed_line, spots
from verify.run.copy.overlay import Replacement

_BARE_RUNS = 1.8


@dataclass(frozen=True, slots=True)
class Question:
    base: str
    head: str
    """Each is a tree or a commit in the lab's shadow."""
    strict: bool = False
    given: tuple[Replacement, ...] = ()
    """Tests that run with the head, whatever it holds in their place."""
    sealed: Sealed | None = None
    """Tests that run beside the check, and of which the report gives only counts."""
    approved: tuple[ProofReport, ...] = ()
    """Earlier proofs of parts of this change, whose reasons to hold a reviewer has accepted."""
    retries_old_tests: bool = True
    """Without this, old tests are compared by name but not run again as they stood."""
    tries_new_tests: bool = False
    """Also find out whether the new tests notice any code, changed or not."""
    disables: bool = True
    """Without this, the best outcome is weak."""
    spare_seconds: float = 18.0
    """How long the runs may take in all, where the suite is quick."""
    has_submodule_edits: bool = False
    """No tree of Git's shows those."""


@dataclass(frozen=True, slots=True)
class Proof:
    report: ProofReport
    run: Run | None = None
    """The head's own."""
    changes: Changes = field(default_factory=Changes)
    noticing: tuple[str, ...] = ()
    """The new tests that notice any code, if that was asked."""
    sealed: SealedResult | None = None


class _Decided(Exception):
    def __init__(self, outcome: Outcome, reason: str) -> None:
        self.outcome = outcome
        self.reason = reason


def prove(lab: Lab, question: Question) -> Proof:
    engine = _Engine(lab, question)
    try:
        engine.run_both()
        engine.require_nothing_broken()
        engine.judge_old_tests()
        engine.run_sealed_tests()
        outcome, reason = engine.weigh()
    except _Decided as decided:
        outcome, reason = decided.outcome, decided.reason
    except (BadInput, OSError) as error:
        outcome, reason = Outcome.UNVERIFIABLE, str(error)
    return engine.concluded(outcome, reason)


class _Engine:
    terms: Terms
    compared: Compared

    def __init__(self, lab: Lab, question: Question) -> None:
        self.lab = lab
        self.question = question
        self.head = question.head
        self.given = {f.name: (f.content or b"").decode(errors="replace") for f in question.given}
        self.changes = Changes()
        self.report = ProofReport(Outcome.UNVERIFIABLE, "", question.base, question.head)
        self.tests = TestLists()
        self.noticing: set[str] = set()
        self.holds: list[str] = []
        self.base_seconds = 0.0
        self.sealed: tuple[SealedTests, SealedResult] | None = None
        self.beneath_sealed: list[Replacement] = []

    def run_both(self) -> None:
        lab, shadow, base = self.lab, self.lab.shadow, self.question.base
        blobs = {f.name: Blob(f.mode, shadow.store(f.content or b"")) for f in self.question.given}
        self.head = shadow.with_files(self.head, blobs) if blobs else self.head
        if self.question.has_submodule_edits or shadow.moved_submodules(base, self.head):
            self.holds.append("a submodule has changed, and its tests can't be put back")
        differences = shadow.differences(base, self.head)
        # If nothing can run, the names are all that is known of the change.
        self.changes = Changes([one.name for one in differences if one.name not in self.given])
        plan = lab.plan(self.head, lab.request)
        added = [one.name for one in differences if one.old is None]
        command = for_old_tests(lab.request.command, shadow.names_in(base), added)
        base_run = run_base(lab, base, command) if command else None
        self.base_seconds = lab.seconds

        self.terms = terms_of(plan, filter(None, [base_run]))
        comparison = Comparison(shadow, base, self.head, self.terms)
        self.changes = comparison.changes(
            lambda name: name in self.given or plan.listing.is_note(name)
        )
        sources = [one for one in self.changes.parts if role_of(one.name) is Role.SOURCE]
        found = search_tree(
            shadow, self.head, [one for one in sources if one.role is not Role.TEST]
        )
        self.report = replace(self.report, unexamined=found.unexamined)
        self._add_findings(found.findings)
        if why := outdated_dependency(self.changes, plan):
            raise _Decided(Outcome.UNVERIFIABLE, why)
        new_tests = {change.name: change.new or "" for change in self.changes.of(Role.TEST)}
        both = HeadAndBase(lab, base, self.head, new_tests | self.given)
        self.compared = both.compare(base_run, self.given)

    def require_nothing_broken(self) -> None:
        compared, command = self.compared, self.lab.request.command
        base, head, least = compared.base, compared.head, self.lab.request.claimed or 0
        self._list(broken=compared.broken, failing_before=compared.failing_before)
        if head.obstacle or head.exit_code is None:
            self._list(broken=())
            raise _Decided(Outcome.UNVERIFIABLE, head.obstacle or "the run didn't finish")
        cause = head.cause or f"exit {head.exit_code}"
        if compared.broken:
            raise _Decided(Outcome.REFUTED, f"{len(compared.broken)} failed: {cause}")
        if has_failed(head) and not failing(head):
            if (
                base is None
                or not has_failed(base)
                or base.selects_nothing
                or (base.passed and not head.passed)
            ):
                raise _Decided(Outcome.REFUTED, f"the check fails: {cause}")
            self._list(failing_before=[command])
            if not (head.tests and base.tests):
                reason = f"the check failed before the change too, and names no tests: {cause}"
                raise _Decided(Outcome.UNVERIFIABLE, reason)
        if head.tests and not passing(head) and not compared.old:
            raise _Decided(Outcome.UNVERIFIABLE, "no test passed. Check the command's filters")
        if least and (head.passed or 0) < least:
            raise _Decided(
                Outcome.REFUTED, f"{head.passed or 0} passed, but {least} were asked for"
            )
        if why := needs_more_than_the_sandbox(self.lab, self.head, compared):
            raise _Decided(Outcome.UNVERIFIABLE, why)

    def judge_old_tests(self) -> None:
        if not self.terms.runs_tests:
            return
        shadow = self.lab.shadow
        old_names = [*shadow.names_in(self.question.base), *self.given]
        added = [change.name for change in self.changes.parts if change.old is None]
        command = for_old_tests(self.lab.request.command, old_names, added)
        trial = OldTestsTrial(self.lab, self.head, self.changes, self.compared, self.given)
        old = trial.judge(command if self.question.retries_old_tests else None)
        lists = [report.tests for report in self.question.approved]
        seen = {name for one in lists for name in (*one.changed, *one.skipped, *one.removed)}
        self._list(
            changed=old.changed - seen, skipped=old.skipped - seen, removed=old.removed - seen
        )
        for names, what in (
            (self.tests.changed, "old tests fail on the new code, as they stood"),
            (self.tests.skipped, "old tests are now skipped"),
            (self.tests.removed, "old tests are gone"),
        ):
            if names:
                self.holds.append(f"{what}: {first_of(names)}")
        self.holds += filter(None, [old.doubt])
        if self.compared.head.tests and not passing(self.compared.head) and not self.holds:
            raise _Decided(Outcome.UNVERIFIABLE, "no test passes, before the change or after it")

    def run_sealed_tests(self) -> None:
        """Run them with the old fixtures and settings, unless those are in question already."""
        if self.question.sealed is None:
            return
        tests = SealedTests(self.lab, self.head, self.question.sealed)
        self.beneath_sealed = [] if self.holds else [one.undone() for one in self.changes.checks]
        result = tests.judge(self.beneath_sealed)
        if result.failed and self.beneath_sealed and self.changes.fates:
            result, self.beneath_sealed = tests.without_old_settings(result), []
            if not result.failed:
                self.holds.append("the sealed tests pass only with the new fixtures or settings")
        if result.skipped:
            self.holds.append(f"{len(result.skipped)} of the sealed tests didn't run")
        self.sealed = (tests, result)
        self.report = replace(self.report, sealed=result.count)
        if result.failed and not self.report.findings:
            raise _Decided(Outcome.REFUTED, sealed_line(result.count))
        if result.failed:
            self.holds.append(sealed_line(result.count))

    def weigh(self) -> tuple[Outcome, str]:
        """Find what holds a change that broke nothing, and which tests notice it."""
        if self.terms.runs_tests and self.question.disables:
            self._disable()
        if self.question.disables and not self.tests.proving:
            self._disable_for_sealed_tests()
        is_mended = not self.tests.proving and self._mends_a_measure()
        self.holds[:0] = map(finding_line, self.report.findings[:1])
        if self.question.strict and not is_mended:
            self.holds += self._unmet_strictness()
        accepted = "; ".join(report.reason for report in self.question.approved)
        if holds := [hold for hold in self.holds if mask(hold) not in accepted]:
            return Outcome.HELD, "; ".join(holds)
        if self.tests.proving:
            return Outcome.STRONG, f"proved by {first_of(self.tests.proving)}"
        if is_mended:
            return Outcome.STRONG, "the check failed before, and passes with its old settings"
        return Outcome.WEAK, "nothing broke, and no test notices the change"

    def concluded(self, outcome: Outcome, reason: str) -> Proof:
        compared = getattr(self, "compared", None)
        if compared:
            self._list(flaky=compared.flaky, added=passing(compared.head) - compared.old.keys())
            if (
                compared.head.exit_code is not None
                and not compared.head.tests
                and self.terms.runs_tests
            ):
                self._note("The check names no tests, so only its exit status was compared.")
        report = replace(
            self.report, outcome=outcome, reason=mask(reason), runs=self.lab.runs, tests=self.tests
        )
        run, sealed = compared and compared.head, self.sealed[1] if self.sealed else None
        return Proof(report, run, self.changes, tuple(sorted(self.noticing)), sealed)

    def _disable(self) -> None:
        compared, sources = self.compared, self.changes.of(Role.SOURCE)
        disabling = Disabling(self.lab, self.head, sources, compared, self._budget())
        pieces = pieces_of(sources)
        found = disabling.find(pieces, self._concerned())
        self._list(proving=found.proving)
        unnoticed = {piece.spot for piece in (*found.untested, *found.untried)}
        noticed = {piece.spot.file for piece in pieces if piece.spot not in unnoticed}
        self.report = replace(
            self.report,
            untested=_spots(found.untested),
            untried=_spots(found.untried),
            only_tests_call=_spots(only_tests_call(self.lab.shadow, self.head, pieces)),
            unloaded=tuple(never_loaded(disabling, sources, noticed, compared)),
        )
        self._note_weaker_methods(pieces, found)
        if self.question.tries_new_tests:
            new = (
                passing(compared.head) - compared.old.keys()
                if compared.head.tests
                else {self.lab.request.command}
            )
            self.noticing = found.proving & new
            if new and not self.noticing:
                self.noticing = noticing_any_code(
                    self.lab.shadow, self.head, self.changes, disabling, new
                )

    def _disable_for_sealed_tests(self) -> None:
        """Let them prove the change as a whole. Which pieces they notice would tell too much."""
        sources = self.changes.of(Role.SOURCE)
        if self.sealed is None or not (pieces := pieces_of(sources)):
            return
        tests, result = self.sealed
        without = [*self.beneath_sealed, *disabled(pieces, sources)]
        old = [*self.beneath_sealed, *(change.undone() for change in sources)]
        if tests.needing_the_change(result.passed, without, old):
            self._list(proving=["the sealed tests"])
            untried = (*self.report.untested, *self.report.untried)
            self.report = replace(self.report, untested=(), untried=untried, unloaded=())

    def _concerned(self) -> set[str]:
        """Return the tests that could tell the head from the base.

        One that passed there, and is the same in every way, fails only by an accident of ours.
        """
        now, base = passing(self.compared.head), self.compared.base
        changed = self.changes.of(Role.TEST)
        if base is None or any(not is_program_text(change.name) for change in changed):
            return now
        if self.changes.reach_every_test and changed:
            return now
        texts = {change.name: change.new or "" for change in changed}
        return (now - passing(base)) | tests_in(now, texts | self.given)

    def _mends_a_measure(self) -> bool:
        """Whether the check failed in the base on something other than a test, as lint does."""
        base, head, lab = self.compared.base, self.compared.head, self.lab
        if base is None or base.obstacle or not has_failed(base) or base.failed or has_failed(head):
            return False
        is_measure = not self.terms.runs_tests or base.passed or (self.terms.lints and head.passed)
        if base.selects_nothing or not is_measure:
            return False
        request = replace(lab.request, once=True, claimed=None)
        if has_passed(
            lab.run(self.question.base, replace(request, label="running the base again"))
        ):
            self.compared.flaky.add(request.command)
            return False
        programs = [change for change in self.changes.parts if is_program_text(change.name)]
        self._add_findings(new_suppressions(programs))
        settings = [change.undone() for change in self.changes.of(Role.SETTING)]
        request = replace(request, label="running with the old settings")
        if settings and not has_passed(lab.run(self.head, request, settings)):
            names = some([file.name for file in settings])
            self.holds.append(f"the check passes only with the new settings in {names}")
        return True

    def _unmet_strictness(self) -> list[str]:
        report = self.report
        if report.untested:
            return [f"it is strict, and no test notices {spots(report.untested)}"]
        if report.untried:
            return [f"it is strict, and {spots(report.untried)} couldn't be tried"]
        if report.only_tests_call:
            return [f"it is strict, and only tests call {spots(report.only_tests_call)}"]
        if report.unloaded:
            return [f"it is strict, and the check never loads {some(report.unloaded)}"]
        return []

    def _budget(self) -> float:
        if self.question.strict:
            return self.lab.seconds + self.lab.config.limits.run_seconds
        return self.base_seconds + max(
            _BARE_RUNS * self.compared.head.seconds, self.question.spare_seconds
        )

    def _note_weaker_methods(self, pieces: list[Piece], found: Noticed) -> None:
        whole = [p.spot.file for p in pieces if p.sort is Sort.FILE and p.change.new is not None]
        if whole and found.proving:
            self._note(
                f"{some(whole)} got the old content back whole, so a test may miss only a name."
            )
        if found.passing_before and not found.proving:
            names = first_of(sorted(found.passing_before))
            self._note(mask(f"Passing on the old code too, so no proof: {names}."))
        if found.emptied:
            names = spots([piece.spot for piece in found.emptied])
            self._note(f"The old body of {names} no longer compiles, so it was emptied instead.")

    def _list(self, **lists: Iterable[str]) -> None:
        """Set lists of the report. New tests come first, since they say most about the change."""
        old = self.compared.old
        ordered = {
            key: tuple(map(mask, sorted(names, key=lambda name: (name in old, name))))
            for key, names in lists.items()
        }
        self.tests = replace(self.tests, **ordered)

    def _add_findings(self, findings: Iterable[CodeFinding]) -> None:
        reports = self.question.approved
        seen = {(one.file, one.text) for report in reports for one in report.findings}
        new = [one for one in findings if (one.file, one.text) not in seen]
        self.report = replace(self.report, findings=(*self.report.findings, *new))

    def _note(self, text: str) -> None:
        self.report = replace(self.report, notes=(*self.report.notes, text))


def _spots(pieces: Iterable[Piece]) -> tuple[Spot, ...]:
    """Leave out deleted files, and the rest of a file of which some other piece is named."""
    kept = [piece for piece in pieces if piece.change.new is not None]
    files = {piece.spot.file for piece in kept if piece.sort is not Sort.REST}
    named = (p.spot for p in kept if p.sort is not Sort.REST or p.spot.file not in files)
    return tuple(sorted(named, key=lambda spot: (spot.file, spot.line)))
