"""Find what stands between a claim in a final message and the runs that we know of."""

import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from mesh.workspace import Workspace
from scanner.proofs import Claim
from verify.backing import Gap, SeenRun, find_gap
from verify.copy.tree import list_tree


def gap_of(workspace: Workspace, claim: Claim, checkout: str, tree: str) -> Gap | None:
    timed = sorted(_runs(workspace, checkout, tree), key=lambda pair: pair[0])
    files = list_tree(Path(checkout), os.environ).files if timed else []
    return find_gap(claim, [run for _, run in timed], files, checkout)


def _runs(workspace: Workspace, checkout: str, tree: str) -> Iterator[tuple[datetime, SeenRun]]:
    state = workspace.state
    for dialog_id, observed in state.evidence.observed_runs.items():
        dialog = state.directory.get(dialog_id)
        for ran in observed if dialog else ():
            if dialog and ran.tree == tree and (ran.checkout or dialog.checkout) == checkout:
                yield ran.at, SeenRun(ran.command, ran.cwd, ran.kinds, ran.passed, ran.count)
    for run in state.evidence.reusable.values():
        if run.tree == tree and run.checkout == checkout:
            passed = run.exit_code == 0 and not run.failed
            kinds = tuple(kind for kind in run.kinds or ("tests",) if kind not in run.unproved)
            seen = SeenRun(run.command, run.cwd, kinds, passed, run.passed, is_ours=True)
            yield datetime.fromisoformat(run.at), seen
