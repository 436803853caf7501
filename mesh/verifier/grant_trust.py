"""The person's leave to run a project's checks unasked."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from mesh.settings import config
from mesh.verifier.note_claims import all_claims
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Claim
from verify.commands.grammar import check_claim
from verify.run.admission import refusal
from verify.run.request import Request


def grant(workspace: Workspace, project: str, more: Mapping[str, Sequence[str]]) -> None:
    """Trust ``project`` as its settings stand now, adding ``more`` to what was granted before."""
    source, earlier = workspace.source(project), workspace.state.evidence.trust.get(project)
    if source.problems:
        raise BadInput("\n".join(map(str, source.problems)))
    granted = dict(earlier.granted if earlier else {})
    for name, items in more.items():
        granted[name] = list(dict.fromkeys((*granted.get(name, ()), *items)))
    settings = config.as_trusted(source.values, granted)
    workspace.record(records.Trusted(project, settings, granted))
    workspace.announce()


def grant_autonomy(
    workspace: Workspace, project: str, land: bool | None, workers: int | None
) -> None:
    """Let work land, or workers start, while the person is away. None changes nothing."""
    old = workspace.state.evidence.grant_of(project)
    new = (old.land if land is None else land, old.workers if workers is None else workers)
    if new != (old.land, old.workers):
        workspace.record(records.Granted(project, *new))
        workspace.announce()


def trial_claim(workspace: Workspace, dialog: Dialog) -> Claim | None:
    """Return the command that this project's claims are likeliest to name."""
    settings = workspace.settings_for(dialog).verify
    candidates = [settings.commands.get("tests")]
    own = sorted((f for f in all_claims(workspace) if f.dialog == dialog), key=lambda f: -f.written)
    candidates += [f.claim.command for f in own if f.claim.kind == "tests" and not f.claim.cwd]
    candidates.append(usual_check(workspace, Place(dialog.checkout, dialog.project)))
    checkout = Path(dialog.checkout)
    runnable = (
        c for c in candidates if c and not refusal(Request(checkout, c), settings, os.environ)
    )
    return next(map(check_claim, runnable), None)
