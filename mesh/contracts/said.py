"""Keep what a final message claimed with no run behind it, as a note that is verified."""

import contextlib
import os
from collections.abc import Sequence

from mesh.contracts.write_note import write_note
from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.proofs import Claim

_KEPT_NOTES = 20


def keep_claims(
    workspace: Workspace, caller: Caller, dialog: Dialog, claims: Sequence[Claim]
) -> None:
    declared = [
        {
            "text": claim.text,
            "command": claim.command,
            "min_passed": claim.claimed,
            "cwd": claim.cwd,
        }
        for claim in claims
        if claim.command
    ]
    body = "\n\n".join(claim.text for claim in claims if not claim.command)
    folder = workspace.home.said / dialog.id
    fields = {"type": "final-message", "claims": declared or None}
    write_note(workspace, caller, "said", fields, body, dialog, folder)
    with contextlib.suppress(OSError):
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_KEPT_NOTES]:
            old.unlink()
