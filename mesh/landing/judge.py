"""Put a merge to the proof engine, against the tip of the branch that it is to land on."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mesh.landing.candidate import Candidate
from mesh.landing.checks import Check, GiversTests, checks_for, was_run_to_its_end
from mesh.landing.repository import Repository
from mesh.landing.results import NotLanded, Options, Result
from mesh.merging.landed import project_of
from mesh.merging.work_patches import patch_of
from mesh.settings.config import PROJECT_FILE
from mesh.verifier.claim_status import check_distrust
from mesh.verifier.execute import for_contract
from mesh.verifier.labs import open_lab, sealed_tests
from mesh.workspace import Workspace
from mesh.workspace.sealed import keep_result
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.proofs import Outcome, Strength
from verify.commands.grammar import check_claim
from verify.files.roles import Role, holds_test_cases, role_of
from verify.proof.engine import Proof, Question, prove
from verify.proof.lab import Lab
from verify.proof.sealed import SealedTests
from verify.proof.snapshots.base import merged_preferring
from verify.proof.snapshots.branches import commit_of
from verify.proof.wording import sealed_line
from verify.runners import RUNNERS

_OUTPUT_CHARACTERS = 1500
_SET_UP_A_CHECKOUT = {
    *(name for runner in RUNNERS for name in runner.manifest.split()),
    *("pyproject.toml", "requirements.txt", "package.json", ".gitattributes"),
}
_HOW_TO_APPROVE = "If that is right, the person can run `mesh land {} --approve`"


class Judge:
    """Runs the checks that a merge must pass.

    ``merged`` is the tree of the merge alone, and ``tree`` has the givers' tests too.
    """

    def __init__(
        self,
        workspace: Workspace,
        repository: Repository,
        candidate: Candidate,
        options: Options,
        merged: str,
        tests: GiversTests,
    ) -> None:
        self._workspace = workspace
        self._repository = repository
        self._shadow, self._target = repository.shadow, repository.target
        self._candidate = candidate
        self._options = options
        self._tests = tests
        self._visible = repository.with_files(merged, tests.given)
        self.tree = repository.with_files(self._visible, tests.sealed)
        self._changed = {file.name for file in self._shadow.differences(self._target.tip, merged)}
        self._places = self._checkouts_to_run_in()
        self._holds: list[str] = []

    def require_proof(self) -> str:
        """Run every check, and say what was shown. Raise `NotLanded` if that isn't enough."""
        contracts, project = self._candidate.contracts, self._candidate.dialog.project
        earlier = self._landed_work_touched()
        watched = [c for c in earlier if not check_distrust(self._workspace, c)]
        checks = checks_for(
            self._workspace, self._shadow, project, self._target, self._options, contracts
        )
        known = {check.command for check in checks}
        watched = [c for c in watched if c.check not in known and was_run_to_its_end(c)]
        checks += [Check(c.check or "", None, c, can_stand_alone=False) for c in watched]
        self._require_sealed_tests()
        judged = [check for check in checks if self._judge(check)]
        if PROJECT_FILE in self._changed:
            self._holds.append(f"it changes {PROJECT_FILE}, by which later work is judged")
        if not any(check.can_stand_alone for check in judged):
            self._holds.append("there is no check to run. Name one with --check or verify.commands")
        if self._holds and not self._options.approve:
            advice = _HOW_TO_APPROVE.format(self._candidate.dialog.name)
            result = Result.UNPROVEN if judged else Result.REFUSED
            raise NotLanded(
                result, f"it is held: {'; '.join(dict.fromkeys(self._holds))}. {advice}"
            )
        shown = [f"nothing broke in `{check.command}`" for check in judged]
        return " and ".join([*shown, *(f"the person approved: {one}" for one in self._holds[:1])])

    def _judge(self, check: Check) -> bool:
        """Run one check, and weigh its proof. Say whether it found anything to run."""
        proof = self._prove(check, self._target.tip)
        if (
            check.is_guessed
            and proof.run
            and proof.run.selects_nothing
            and not proof.changes.checks
        ):
            return False
        self._weigh(check, proof, f"merged with {self._target.branch}")
        if proved := self._as_it_was_proved():
            self._weigh(check, self._prove(check, proved), "with the commits made after `done`")
        return True

    def _weigh(self, check: Check, proof: Proof, when: str) -> None:
        report = proof.report
        if report.outcome is Outcome.HELD:
            self._holds.append(f"{when}, {report.reason}")
        elif report.outcome is Outcome.REFUTED:
            output = proof.run.output[-_OUTPUT_CHARACTERS:] if proof.run else ""
            advice = f"Merge {self._target.branch} into it, fix that, and commit"
            reason = f"{when}, `{check.command}` is refuted: {report.reason}. {advice}"
            raise NotLanded(Result.FAILED, reason, output)
        elif report.outcome is Outcome.UNVERIFIABLE:
            reason = f"{when}, `{check.command}` is unverifiable: {report.reason}"
            raise NotLanded(Result.UNPROVEN, reason)

    def _prove(self, check: Check, base: str) -> Proof:
        """Prove the merge. A failure is told from a run without sealed tests, lest it quote one."""
        proof = self._prove_tree(check, base, self.tree)
        has_failed = proof.report.outcome in (Outcome.REFUTED, Outcome.UNVERIFIABLE)
        if not (has_failed and self._tests.sealed):
            return proof
        visible = self._prove_tree(check, base, self._visible)
        if visible.report.outcome is proof.report.outcome:
            return visible
        report = replace(visible.report, outcome=proof.report.outcome)
        return Proof(replace(report, reason="it fails once the sealed tests are added"))

    def _prove_tree(self, check: Check, base: str, tree: str) -> Proof:
        contracts = self._candidate.contracts
        approved = (c.current_proof for c in contracts if c.strength is Strength.APPROVED)
        question = Question(
            base,
            tree,
            given=self._tests.given + (self._tests.sealed if tree == self.tree else ()),
            approved=tuple(proof.report for proof in approved if proof and proof.report),
            retries_old_tests=not self._only_adds_proved_tests(),
            disables=False,
        )
        for place in list(self._places):
            proof = prove(self._lab(check, place), question)
            if proof.report.outcome is not Outcome.UNVERIFIABLE:
                self._places = [place]
                break
        return proof

    def _require_sealed_tests(self) -> None:
        for contract in filter(was_run_to_its_end, self._candidate.contracts):
            if sealed := sealed_tests(self._workspace, contract):
                lab = self._lab(Check(contract.check or "", None, contract), self._places[-1])
                result = SealedTests(lab, self._visible, sealed).judge()
                keep_result(
                    self._workspace.home, contract, sorted(result.failed), result.run.output
                )
                if result.failed:
                    branch = self._target.branch
                    reason = f"merged with {branch}, {sealed_line(result.count)}. Merge it and look"
                    raise NotLanded(Result.FAILED, reason)

    def _lab(self, check: Check, place: Path) -> Lab:
        asker, project = self._options.asker, self._candidate.dialog.project
        asker = for_contract(self._workspace, check.contract, asker) if check.contract else asker
        if self._shadow.filtering:
            self._shadow.filtering = place
        claim = check_claim(check.command, check.min_passed)
        return open_lab(self._workspace, self._shadow, claim, Place(str(place), project), asker)

    def _checkouts_to_run_in(self) -> list[Path]:
        """List the checkouts whose dependencies fit the merge, the best first.

        The target's is preferred, since its last result then stands for the base.
        """
        places = [self._repository.folder, Path(self._candidate.dialog.checkout)]
        if not _SET_UP_A_CHECKOUT.isdisjoint(map(posixpath.basename, self._changed)):
            places.reverse()
        heads = {place: commit_of(place, os.environ, "HEAD") for place in places}
        moved = {p: self._shadow.moved_submodules(h, self.tree) for p, h in heads.items() if h}
        if fitting := [place for place in moved if not moved[place]]:
            return fitting
        reason = (
            f"no checkout has the submodule {next(iter(moved.values()))[0]} as the merge needs it. "
            f"Merge {self._target.branch} into the worktree, and update its submodules"
        )
        raise NotLanded(Result.UNPROVEN, reason, is_for_agent=True)

    def _as_it_was_proved(self) -> str | None:
        """Return the merge as it would be without what was committed after ``done``, if other."""
        works = [c.work for c in self._candidate.contracts if c.work and c.check]
        if not works or works[-1].snapshot.tree == self._shadow.tree_of(self._candidate.head):
            return None
        tree = merged_preferring(self._shadow, works[-1].snapshot.commit, self._target.tip)
        given = (*self._tests.given, *self._tests.sealed)
        return None if self._repository.with_files(tree, given) == self.tree else tree

    def _only_adds_proved_tests(self) -> bool:
        """Say whether ``done`` has judged this very work, and it takes no line out of a test."""
        contracts, shadow = self._candidate.contracts, self._shadow
        work = contracts[-1].work if contracts else None
        if work is None or work.snapshot.tree != shadow.tree_of(self._candidate.head):
            return False
        is_proved = all(one.strength in (Strength.STRONG, Strength.WEAK) for one in contracts)
        covered = {name for one in contracts if one.work for name in one.work.changed_files}
        given = {file.name for file in self._tests.given}
        return is_proved and self._changed <= covered | given and self._only_adds_lines()

    def _only_adds_lines(self) -> bool:
        for name, (_, removed) in self._shadow.line_counts(self._target.tip, self.tree).items():
            role = role_of(name)
            if role is Role.SETTING or (role is Role.TEST and not holds_test_cases(name)):
                return False
            if removed and (role is Role.TEST or name.endswith(".rs")):
                return False
        return True

    def _landed_work_touched(self) -> Sequence[Contract]:
        """Return the landed contracts whose files it changes. Undoing one of them holds it."""
        workspace, tip, touched = self._workspace, self._target.tip, []
        for contract in workspace.state.current_contracts():
            work = contract.work if workspace.state.merges.on_main(contract) else None
            is_here = project_of(workspace, contract) == self._candidate.dialog.project
            if not (work and is_here) or self._changed.isdisjoint(work.changed_files):
                continue
            touched.append(contract)
            with suppress(OSError, BadInput):
                patch = patch_of(workspace, self._shadow, contract, work, tip)
                if patch.is_absent_from(self.tree) and not patch.is_absent_from(tip):
                    self._holds.append(f"it takes out the work of {contract.id}")
        return touched
