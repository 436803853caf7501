"""Meet a note's request for layer 2 once the verifier has passed its claims."""

import os
from weakref import WeakKeyDictionary

from mesh.events import Event
from mesh.extensions.layers.declarations import declaration_in
from mesh.hook_context import HookContext
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.journal.state import State
from scanner.proofs import Verdict

_SEEN: WeakKeyDictionary[State, int] = WeakKeyDictionary()


def meet_requests(hook: HookContext, _: Event) -> None:
    grant_proven(hook.workspace, hook.dialog.project, hook.trees)


def grant_proven(workspace: Workspace, project: str, trees: Trees) -> None:
    """A note that has had a grant, or lost one, needs ``promote``."""
    for file in _newly_verified(workspace.state, project):
        governance, real = workspace.state.governance, os.path.realpath(file)
        is_new = real not in governance.grants and real not in governance.withdrawn
        if is_new and declaration_in(file).layer == 2:
            from mesh.extensions.layers.promote import attest_if_proven

            attest_if_proven(workspace, file, trees)


def _newly_verified(state: State, project: str) -> list[str]:
    """A prompt opens only the notes that were checked since the last one."""
    evidence = state.evidence
    unseen = evidence.verdict_count - _SEEN.get(state, 0)
    if not unseen:
        return []
    _SEEN[state] = evidence.verdict_count
    dialogs = {dialog.id for dialog in state.directory.of_project(project)}
    latest = {judged.claim: judged for judged in list(evidence.verdicts)[-unseen:]}
    own = (one for one in latest.values() if one.dialog in dialogs)
    return list(dict.fromkeys(j.file for j in own if j.file and j.verdict is Verdict.VERIFIED))
