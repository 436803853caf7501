"""Keep the files that a session began with, and have each turn's changes checked against them."""

from contextlib import suppress
from uuid import uuid4

from mesh.events import Stopping, Tool, ToolRequested
from mesh.hook_context import HookContext
from mesh.workspace.snapshots import kept_snapshot
from scanner.errors import BadInput
from scanner.journal import records


def keep_start(hook: HookContext, event: ToolRequested) -> None:
    """Wait for its first call that may change a file, so that a mere chat costs nothing."""
    session, dialog, state = hook.session, hook.dialog, hook.workspace.state
    key = f"{dialog.id} {session.id}"
    if event.call.tool not in (Tool.EDIT, Tool.SHELL) or session.start_tried == key:
        return
    # A worker's contract is proved anyway.
    if dialog.project not in state.evidence.trust or state.workers.of(dialog):
        return
    session.start_tried = key
    if hook.settings.verify.auto == "off" or state.turns.start_of(dialog.id, session.id, hook.now):
        return
    with suppress(OSError, BadInput):
        snapshot = kept_snapshot(hook.workspace, dialog.checkout)
        hook.workspace.record_or_hold(records.SessionStartKept(dialog.id, session.id, snapshot))


def ask_for_check(hook: HookContext, _: Stopping) -> None:
    """The words of a turn that is sent back aren't its last."""
    session, dialog = hook.session, hook.dialog
    claims = () if hook.told else tuple(session.stop_gate.comparisons)
    session.stop_gate.comparisons = []
    has_start = hook.workspace.state.turns.start_of(dialog.id, session.id, hook.now)
    if has_start and (session.has_new_changes or claims):
        turn = records.TurnEnded(dialog.id, session.id, uuid4().hex[:8], claims)
        hook.workspace.record_or_hold(turn)
