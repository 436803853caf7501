"""Send a message to another dialog, or a handoff to this one's next session."""

import re
from pathlib import Path

from mesh.contracts.write_note import require_text, write_note
from mesh.dialogs.caller import Caller
from mesh.dialogs.membership import join
from mesh.workspace import Workspace
from scanner.dialogs.messages import Message
from scanner.errors import NotPermitted
from scanner.text.quote import one_line


def send(workspace: Workspace, caller: Caller, to: str, text: str) -> Message:
    text, to = require_text(text, "message"), require_text(to, "receiver's name")
    sender, directory = caller.dialog(workspace), workspace.state.directory
    if directory.named(to) and not directory.reachable(to, sender):
        raise NotPermitted(directory.nobody(to, sender))
    stem = "outbound_to_" + re.sub(r"[^\w@-]", "-", to)[:60]
    path = write_note(workspace, caller, stem, {"from": sender.name, "to": to}, text)
    return workspace.state.messages[str(path)]


def hand_off(workspace: Workspace, caller: Caller, text: str, check: str | None) -> Path:
    from verify.claims.prose import find_claims

    text = require_text(text, "handoff")
    claims = None
    if check is not None:
        # The check is the command of what the text claims, count and all.
        stated = next(iter(find_claims(text)), None)
        claim = {
            "text": stated.text if stated else one_line(text, 150),
            "command": require_text(check, "check"),
            "min_passed": stated.claimed if stated else None,
        }
        claims = [claim]
    dialog = caller.dialog(workspace)
    # A subagent may work in a worktree of its own.
    if caller.place.project == dialog.project and caller.place.checkout != dialog.checkout:
        dialog = join(workspace, caller.place)
    fields = {"type": "handoff", "claims": claims}
    return write_note(workspace, caller, "handoff", fields, text, dialog)
