"""Send a message to another dialog, or a handoff to this one's next session."""

import re
from pathlib import Path

from mesh.briefing.find_problems import unattended, undeliverable
from mesh.contracts.write_note import require_text, write_note
from mesh.dialogs.caller import Caller
from mesh.dialogs.membership import join
from mesh.workspace import Workspace
from scanner.dialogs.directory import party_key
from scanner.dialogs.messages import BROADCAST, Message
from scanner.errors import NotPermitted


def send(workspace: Workspace, caller: Caller, to: str, text: str) -> Message:
    text, to = require_text(text, "message"), require_text(to, "receiver's name")
    directory = workspace.state.directory
    stem = "outbound_to_" + re.sub(r"[^\w@-]", "-", to)[:60]
    if folder := _folder_for_the_person(workspace, caller, to):
        path = write_note(workspace, caller, stem, {"to": to}, text, folder=folder)
        return workspace.state.messages[str(path)]
    sender = caller.dialog(workspace)
    if directory.named(to) and not directory.reachable(to, sender):
        raise NotPermitted(directory.nobody(to, sender))
    path = write_note(workspace, caller, stem, {"from": sender.name, "to": to}, text)
    return workspace.state.messages[str(path)]


def _folder_for_the_person(workspace: Workspace, caller: Caller, to: str) -> Path | None:
    """Return the receiver's folder, if the person sends from outside any project."""
    if not caller.is_person or caller.place.is_git or caller.known_dialog(workspace):
        return None
    if party_key(to) in BROADCAST:
        receivers = [dialog for dialog in workspace.dialogs if dialog.group is None]
    else:
        receivers = [workspace.state.directory.require(to)]
    local = [dialog for dialog in receivers if not dialog.host]
    return Path(local[0].memory[0]) if local else None


def hand_off(workspace: Workspace, caller: Caller, text: str, check: str | None) -> Path:
    from mesh.merging.branch_notes import work_beside_main
    from verify.claims.declared import claim_tested_by

    text = require_text(text, "handoff")
    claims = None
    if check is not None:
        # The check is the command of what the text claims, count and all, and of nothing else.
        command = require_text(check, "check")
        stated = claim_tested_by(command, text)
        claim = {
            "text": stated.text if stated else command,
            "command": command,
            "min_passed": stated.claimed if stated else None,
        }
        claims = [claim]
    dialog = caller.dialog(workspace)
    # A subagent may work in a worktree of its own.
    if caller.place.project == dialog.project and caller.place.checkout != dialog.checkout:
        dialog = join(workspace, caller.place)
    fields = {"type": "handoff", "claims": claims}
    work = work_beside_main(workspace, dialog.checkout)
    return write_note(workspace, caller, "handoff", fields, text, dialog, work=work)


def doubts(workspace: Workspace, message: Message) -> list[str]:
    """Say why a message will have to wait, if it will."""
    route = workspace.state.route(message)
    sender = route.origin or next(iter(route.named), None)
    names = filter(None, (route.unknown, *(dialog.name for dialog in route.named)))
    found = (
        undeliverable(workspace, name, sender) or unattended(workspace, name) for name in names
    )
    return [doubt for doubt in found if doubt]
