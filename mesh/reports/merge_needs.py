"""What about worktrees and main waits for the person."""

import os
from collections.abc import Iterator

from mesh.briefing.merge_notices import describe
from mesh.merging.landed import is_landed
from mesh.reports.needs import Need, title_of
from mesh.workspace import Workspace
from scanner.dialogs.viewer import Viewer
from scanner.hashing import short_hash


def merge_needs(workspace: Workspace, viewer: Viewer) -> Iterator[Need]:
    state = workspace.state
    for contract in state.current_contracts():
        if (
            not contract.work
            or contract.involves(state.forgotten)
            or not viewer.sees(contract.owner)
        ):
            continue
        on_main, worker = state.merges.on_main(contract), state.directory.get(contract.work.dialog)
        if on_main and on_main.broken:
            between = f"between {on_main.good[:7]} and {on_main.broken.commit[:7]}"
            if on_main.good == on_main.broken.commit:
                between = f"as it landed, at {on_main.good[:7]}"
            text = f"{title_of(contract)} broke on main {between}: {on_main.broken.reason}"
            yield Need("broken", contract.id, text)
        elif failure := state.merges.failed_landing(contract):
            told = " Its agent has been told." if failure.is_for_agent else ""
            text = f"{title_of(contract)} is done, but can't land: {failure.reason.rstrip('.')}."
            yield Need("unlanded", contract.id, text + told)
        elif (pushed := state.merges.pull_request(contract)) and not (pushed.url or on_main):
            text = f"{title_of(contract)} is pushed to {pushed.branch}, but has no pull request."
            yield Need("unlanded", contract.id, f"{text} Open one, since `gh` couldn't.")
        elif (
            worker
            and is_landed(workspace, contract) is False
            and not os.path.isdir(worker.checkout)
        ):
            snapshot = contract.work.snapshot
            text = (
                f"{title_of(contract)} is done but not in main, and {worker.name} is gone. "
                f"It was at commit {(snapshot.head or '')[:7]}. "
                f"`mesh contract restore {contract.id}` brings it back, with any uncommitted files."
            )
            yield Need("unlanded", contract.id, text)


def conflict_lines(workspace: Workspace, viewer: Viewer) -> Iterator[Need]:
    """Yield the conflicts between worktrees.

    Agents are told of these and can settle them, so they stand apart from the needs.
    """
    directory = workspace.state.directory
    for project, conflicts in workspace.state.merges.conflicts.items():
        if not viewer.sees(directory.at(project)):
            continue
        for conflict in conflicts:
            dialogs = filter(None, map(directory.named, conflict.dialogs))
            if all(os.path.isdir(dialog.checkout) for dialog in dialogs):
                name = f"cfl_{short_hash(project, conflict.dialogs, sorted(conflict.files))}"
                yield Need(
                    "conflict", name, f"{' and '.join(conflict.dialogs)} {describe(conflict)}"
                )
