"""Find the worktrees of a project that won't merge, or that fail once they are merged."""

import os
from collections.abc import Iterator
from pathlib import Path

from mesh.merging.target import target_of
from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import distrust
from mesh.verifier.labs import open_lab
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput, NotPermitted
from scanner.journal.records import Conflict, ConflictsFound
from scanner.proofs import Outcome
from verify.commands.grammar import check_claim
from verify.proof.engine import Question, prove
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.take import take_snapshots
from verify.proof.snapshots.trial_merges import Side, TrialMerge, trial_merges
from verify.proof.snapshots.worktrees import checkout_in, list_worktrees


def check_for_merges(workspace: Workspace, place: Place) -> str:
    """A merge runs other dialogs' code, so it needs trust even when the person asks."""
    if why := distrust(workspace, place.project):
        raise NotPermitted(f"the check is {why}")
    check = usual_check(workspace, place)
    if check is None:
        raise BadInput("there is no check to run. Set verify.commands.tests in .mesh.toml.")
    return check


def find_conflicts(
    workspace: Workspace, project: str, check: str | None = None
) -> tuple[list[Conflict], list[str]]:
    """Return them, and why any merge couldn't be judged. ``check`` runs on the clean merges."""
    main, worktrees = target_of(workspace, project), list_worktrees(Path(project), os.environ)
    conflicts: list[Conflict] = []
    doubts: list[str] = []
    with open_shadow(workspace, str(checkout_in(Path(project), os.environ))) as shadow:
        places = {
            worktree.path: workspace.not_in_tree(str(worktree.path)) for worktree in worktrees
        }
        is_alone = [worktree.branch for worktree in worktrees] == [main.branch]
        snapshots = {} if is_alone else take_snapshots(shadow, places)
        sides = {
            Side(_name(workspace, project, path), snapshot.commit): path
            for path, snapshot in snapshots.items()
        }
        # Where main is checked out, what is uncommitted there belongs to it.
        on_main = [side for side, path in sides.items() if snapshots[path].branch == main.branch]
        base = on_main[0] if on_main else Side(main.branch, main.tip)
        others = [side for side in sides if side != base]
        for merge in trial_merges(shadow, base, others, even_apart=check is not None):
            if merge.conflicts:
                conflicts.append(_conflict(merge))
            elif check:
                place = Place(str(sides[merge.sides[0]]), project)
                conflicts += _failing_together(workspace, shadow, place, merge, check, doubts)
    _record(workspace, project, conflicts)
    return conflicts, doubts


def _name(workspace: Workspace, project: str, checkout: Path) -> str:
    directory = workspace.state.directory
    if dialog := directory.at(str(checkout)):
        return dialog.name
    main = directory.at(project)
    name = main.name if main else os.path.basename(project)
    return name if str(checkout) == project else f"{name}@{checkout.name}"


def _conflict(merge: TrialMerge) -> Conflict:
    one, other = merge.sides
    return Conflict((one.name, other.name), "text", merge.conflicts)


def _failing_together(
    workspace: Workspace,
    shadow: Shadow,
    place: Place,
    merge: TrialMerge,
    check: str,
    doubts: list[str],
) -> Iterator[Conflict]:
    one, other = merge.sides
    lab = open_lab(workspace, shadow, check_claim(check), place, Asker())
    reports = []
    for side in merge.sides:
        question = Question(side.commit, merge.tree, retries_old_tests=False, disables=False)
        reports.append(report := prove(lab, question).report)
        if report.outcome is Outcome.UNVERIFIABLE:
            doubts.append(f"{one.name} with {other.name} is unverifiable: {report.reason}")
        if report.outcome is not Outcome.REFUTED:
            return
    # A test that one of them fails by itself is no conflict.
    together = reports[0]
    if together.tests.broken and set(together.tests.broken).isdisjoint(reports[1].tests.broken):
        return
    fork = shadow.merge_base(one.commit, other.commit)
    if fork is None:
        raise BadInput(f"{one.name} and {other.name} share no history")
    files: dict[str, tuple[int, ...]] = {
        file.name: () for file in shadow.differences(fork, merge.tree)[:20]
    }
    yield Conflict((one.name, other.name), "tests", files, together.reason)


def _record(workspace: Workspace, project: str, conflicts: list[Conflict]) -> None:
    """What only a run showed lapses at the next look, since the files may have changed."""
    if list(workspace.state.merges.conflicts.get(project, ())) != conflicts:
        workspace.record(ConflictsFound(project, tuple(conflicts)))
        workspace.announce()
