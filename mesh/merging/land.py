"""Merge a worktree with main in a clean copy, and move main only to the commit that passed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.merging.landed import is_landed, note_landed
from mesh.merging.main_branch import Main, main_of
from mesh.merging.move_main import merge_commit, move_main, require_room
from mesh.merging.uncommitted import uncommitted_files
from mesh.merging.worktree_names import find_dialog
from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import check_distrust, distrust
from mesh.verifier.tree_runs import judge_contract_on, judge_tree
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput, NotPermitted
from scanner.files import locked
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.proofs import Judgement, Snapshot, Verdict
from verify.commands.grammar import check_claim
from verify.files.git_index import has_own_filter
from verify.proof.snapshots.branches import branch_of
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.take import take_snapshot
from verify.proof.snapshots.worktrees import operation_under_way

PERMISSION = "mesh land"
"""Among a project's allowed commands, this lets its agents land."""
_ATTEMPTS = 5
_OUTPUT_CHARACTERS = 1500


class Result(Enum):
    """By exit status."""

    LANDED = 0
    FAILED = 1
    REFUSED = 2
    UNPROVEN = 3


@dataclass(frozen=True, slots=True)
class Landing:
    result: Result
    reason: str
    commit: str | None = None
    output: str = ""

    def as_json(self) -> dict[str, object]:
        return {
            "landed": self.result is Result.LANDED,
            "commit": self.commit,
            "reason": self.reason,
        }


@dataclass(frozen=True, slots=True)
class _Checks:
    commands: tuple[str, ...]
    contracts: tuple[Contract, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys((*self.commands, *(c.check or "" for c in self.contracts))))


def dialog_to_land(workspace: Workspace, caller: Caller, name: str | None) -> Dialog:
    return find_dialog(workspace, name, caller.place) if name else caller.dialog(workspace)


def land(workspace: Workspace, caller: Caller, dialog: Dialog, check: str | None) -> Landing:
    _require_permission(workspace, caller, dialog)
    with locked(workspace.home.run / f"land-{short_hash(dialog.project)}.lock", timeout=-1):
        workspace.refresh()
        try:
            landing = _land(workspace, caller, dialog, check)
        except BadInput as refusal:
            return Landing(Result.REFUSED, str(refusal))
    by = caller.session.dialog if caller.session else None
    tried = records.LandingTried(dialog.id, landing.commit, landing.reason, landing.output, by)
    workspace.record(tried)
    workspace.announce()
    return landing


def _require_permission(workspace: Workspace, caller: Caller, dialog: Dialog) -> None:
    if caller.is_person:
        return
    trust = workspace.state.evidence.trust.get(dialog.project)
    if not trust or PERMISSION not in trust.granted.get("verify.allow", ()):
        raise NotPermitted(
            f'only the person may land here, until they run `mesh trust --allow "{PERMISSION}"`.'
        )
    if caller.dialog(workspace).project != dialog.project:
        raise NotPermitted(f"{dialog.name} is of another project. Ask its agent, or the person.")


def _land(workspace: Workspace, caller: Caller, dialog: Dialog, check: str | None) -> Landing:
    if dialog.host or not os.path.isdir(dialog.checkout):
        raise BadInput(f"{dialog.name} has no checkout on this machine.")
    if (why := distrust(workspace, dialog.project)) and _has_own_filter(dialog):
        raise BadInput(f"Git would run a filter that this repository sets, and it is {why}")
    for _ in range(_ATTEMPTS):
        main = main_of(dialog.checkout)
        note_landed(workspace, dialog.project)
        with open_shadow(workspace, dialog.checkout) as shadow:
            work = _committed_work(workspace, shadow, dialog, main)
            fork = shadow.merge_base(main.tip, work.head) if work.head else None
            if not (work.head and fork):
                raise BadInput(f"{dialog.name} shares no history with {main.branch}.")
            if fork == work.head:
                return Landing(Result.LANDED, f"{main.branch} holds it already", main.tip)
            checks = _checks(workspace, caller, dialog, check)
            merge = shadow.merge(main.tip, work.head)
            if merge.conflicts:
                files = ", ".join(merge.conflicts[:10])
                advice = f"Merge {main.branch} into it and resolve that"
                return Landing(
                    Result.FAILED, f"it conflicts with {main.branch} in {files}. {advice}"
                )
            require_room(workspace, shadow, dialog.project, main, merge.tree)
            if failure := _first_failure(workspace, shadow, dialog, merge.tree, checks):
                return failure
            commit = merge_commit(shadow, dialog, main, work, merge.tree)
            if move_main(workspace, shadow, dialog.project, main, commit):
                _note_contracts(workspace, dialog, commit)
                passed = " && ".join(checks.names)
                return Landing(Result.LANDED, f"`{passed}` passed, so {main.branch} moved", commit)
    return Landing(Result.UNPROVEN, "main kept moving while the check ran. Land again")


def _has_own_filter(dialog: Dialog) -> bool:
    return any(has_own_filter(Path(path), os.environ) for path in (dialog.project, dialog.checkout))


def _committed_work(workspace: Workspace, shadow: Shadow, dialog: Dialog, main: Main) -> Snapshot:
    checkout = Path(dialog.checkout)
    if operation := operation_under_way(checkout):
        raise BadInput(f"a {operation} is under way in {dialog.name}. Finish or abort it.")
    for contract in workspace.state.contracts_near(dialog):
        if contract.held and contract.holder == dialog:
            raise BadInput(f"{dialog.name} has the held contract {contract.id}. Review it first.")
    work = take_snapshot(shadow, checkout, workspace.not_in_tree(dialog.checkout))
    if work.branch == main.branch:
        raise BadInput(f"{dialog.name} is on {main.branch} itself. Name the worktree to land.")
    if names := uncommitted_files(shadow, checkout, work):
        raise BadInput(f"{dialog.name} has uncommitted work ({', '.join(names[:3])}). Commit it.")
    return work


def _checks(workspace: Workspace, caller: Caller, dialog: Dialog, check: str | None) -> _Checks:
    """An agent's ``--check`` adds to the others, since it could name one that can't fail."""
    if check and caller.is_person:
        return _Checks((check,), ())
    contracts = _contracts_to_check(workspace, dialog)
    for contract in contracts:
        if why := check_distrust(workspace, contract):
            raise BadInput(f"the check of {contract.id} is {why}")
    usual = None if contracts else usual_check(workspace, Place(dialog.checkout, dialog.project))
    if not (check or contracts or usual):
        raise BadInput("there is no check to run. Name one with --check, or set verify.commands.")
    return _Checks(tuple(filter(None, (check, usual))), contracts)


def _contracts_to_check(workspace: Workspace, dialog: Dialog) -> tuple[Contract, ...]:
    """Those that it has said are done. With none, its commits are for those that it took on."""
    near = workspace.state.contracts_near(dialog)
    taken = [c for c in near if c.is_open and c.holder == dialog and c.check]
    done = [contract for contract in _unlanded(workspace, dialog) if contract.check]
    done += [contract for contract in taken if contract.delivery]
    return tuple(done or (c for c in taken if not workspace.state.blockers_of(c)))


def _unlanded(workspace: Workspace, dialog: Dialog) -> Iterator[Contract]:
    for contract in workspace.state.contracts_near(dialog):
        is_its_work = contract.work and contract.work.dialog == dialog.id
        if is_its_work and is_landed(workspace, contract) is False:
            yield contract


def _first_failure(
    workspace: Workspace, shadow: Shadow, dialog: Dialog, tree: str, checks: _Checks
) -> Landing | None:
    place = Place(dialog.checkout, dialog.project)

    def judgements() -> Iterator[Judgement]:
        for command in checks.commands:
            yield judge_tree(workspace, shadow, place, tree, check_claim(command), Asker())
        for contract in checks.contracts:
            yield judge_contract_on(workspace, shadow, place, tree, contract, Asker())

    for judgement in judgements():
        run = judgement.run
        if judgement.verdict is not Verdict.VERIFIED:
            result = Result.FAILED if judgement.verdict is Verdict.REFUTED else Result.UNPROVEN
            what = f"`{run.command}`" if run else "the check"
            reason = f"merged with main, {what} is {judgement.verdict}: {judgement.reason}"
            return Landing(result, reason, output=run.output[-_OUTPUT_CHARACTERS:] if run else "")
    return None


def _note_contracts(workspace: Workspace, dialog: Dialog, commit: str) -> None:
    """Work on the branch that has landed is in main, even if it was edited after it was done."""
    branch = branch_of(Path(dialog.checkout), os.environ)
    for contract in list(_unlanded(workspace, dialog)):
        if contract.work and contract.delivery and contract.work.snapshot.branch == branch:
            workspace.record(records.WorkLanded(contract.key, contract.delivery, commit))
    note_landed(workspace, dialog.project)
