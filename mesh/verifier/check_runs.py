"""Runs of one contract's check, all on one tree of its receiver's."""

from collections.abc import Sequence
from dataclasses import replace

from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import venue
from mesh.verifier.execute import for_contract, obtain_run, plan_for
from mesh.workspace import Workspace
from mesh.workspace.acceptance import read_test
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.proofs import Claim, Judgement, Run
from verify.commands.grammar import check_claim
from verify.proof.terms import Terms, terms_of
from verify.run.copy.overlay import Replacement, tree_with
from verify.verdicts import judge


class TreeMoved(Exception):
    """The receiver has edited its files since the first of the runs."""


class CheckRuns:
    def __init__(self, workspace: Workspace, contract: Contract, asker: Asker) -> None:
        dialog = venue(contract)
        assert dialog and contract.check
        self.checkout = dialog.checkout
        self._workspace = workspace
        self._asker = for_contract(workspace, contract, asker)
        self._place = Place(dialog.checkout, dialog.project)
        self._claim = check_claim(contract.check, contract.min_passed)
        self._given = given_tests(workspace, contract)
        self._plan = plan_for(workspace, self._claim, self._place, self._asker)

    def today(self) -> Judgement:
        return judge(self._claim, [self._run(self._claim, ())], None)

    def judged(self, command: str, overlay: Sequence[Replacement]) -> Run:
        """The old tests may be fewer than the contract asks of today's."""
        return self._run(check_claim(command), overlay)

    def once(self, overlay: Sequence[Replacement]) -> Run:
        return self._run(replace(self._claim, claimed=None), overlay, once=True)

    def terms(self, runs: Sequence[Run]) -> Terms:
        assert self._plan
        return terms_of(self._plan, runs)

    @property
    def given_names(self) -> list[str]:
        return list(self._given)

    def is_not_work(self, name: str) -> bool:
        """Notes, and the receiver's copy of the giver's tests."""
        assert self._plan
        return name in self._given or bool(self._plan.listing.is_note(name))

    def _run(self, claim: Claim, overlay: Sequence[Replacement], once: bool = False) -> Run:
        files = tuple(({file.name: file for file in overlay} | self._given).values())
        run = obtain_run(
            self._workspace,
            claim,
            self._place,
            self._asker,
            overlay=files,
            once=once,
        )
        planned = tree_with(self._plan.tree, files) if self._plan else None
        if run.tree and run.tree != planned:
            raise TreeMoved
        return run


def given_tests(workspace: Workspace, contract: Contract) -> dict[str, Replacement]:
    given = {}
    for test in contract.acceptance_tests:
        content = read_test(workspace.home, test)
        if content is None:
            raise BadInput(f"our copy of the giver's {test.path} is gone or changed. Ask again")
        given[test.path] = Replacement(test.path, content, "100755")
    return given
