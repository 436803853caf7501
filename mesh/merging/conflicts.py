"""Find the worktrees of a project that won't merge, or that fail once they are merged."""

import os
from collections.abc import Iterator
from pathlib import Path

from mesh.merging.main_branch import main_of
from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import distrust
from mesh.verifier.tree_runs import judge_tree
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput, NotPermitted
from scanner.journal.records import Conflict, ConflictsFound
from scanner.proofs import Judgement, Verdict
from verify.commands.grammar import check_claim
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
    main, worktrees = main_of(project), list_worktrees(Path(project), os.environ)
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
    def judged(tree: str) -> Judgement:
        return judge_tree(workspace, shadow, place, tree, check_claim(check), Asker())

    one, other = merge.sides
    together = judged(merge.tree)
    if together.verdict is Verdict.VERIFIED:
        return
    if together.verdict is not Verdict.REFUTED:
        doubts.append(f"{one.name} with {other.name} is unverifiable: {together.reason}")
        return
    for side in merge.sides:
        if (alone := judged(side.commit)).verdict is not Verdict.VERIFIED:
            doubts.append(f"{side.name} doesn't pass by itself: {alone.reason}")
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
