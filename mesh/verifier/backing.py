"""Find what stands between a claim in a final message and the runs that we know of."""

import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from mesh.workspace import Workspace
from scanner.dialogs.checkouts import locate
from scanner.proofs import Claim
from verify.backing import Gap, SeenRun, find_gap
from verify.files.tree import list_tree


def gap_of(workspace: Workspace, claim: Claim, checkout: str, tree: str) -> Gap | None:
    timed = sorted(_runs(workspace, checkout, tree), key=lambda pair: pair[0])
    files = list_tree(Path(checkout), os.environ).files if timed else []
    return find_gap(claim, [run for _, run in timed], files, checkout)


def _runs(workspace: Workspace, checkout: str, tree: str) -> Iterator[tuple[datetime, SeenRun]]:
    state = workspace.state
    own = state.directory.at(checkout)
    family = state.directory.of_project(own.project if own else locate(Path(checkout)).project)
    for dialog in (member for member in family if os.path.isdir(member.checkout)):
        for ran in state.evidence.observed_runs.get(dialog.id, ()):
            if ran.tree == tree and (ran.checkout or dialog.checkout) == checkout:
                yield ran.at, SeenRun(ran.command, ran.cwd, ran.kinds, ran.passed, ran.count)
    for run in state.evidence.reusable_on(tree):
        if run.checkout == checkout:
            passed = run.exit_code == 0 and not run.failed
            kinds = tuple(kind for kind in run.kinds or ("tests",) if kind not in run.unproved)
            seen = SeenRun(run.command, run.cwd, kinds, passed, run.passed, is_ours=True)
            yield datetime.fromisoformat(run.at), seen
