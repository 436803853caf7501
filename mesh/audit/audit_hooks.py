"""Audit a plan as its session leaves plan mode.

The audit can outlast a hook, so it runs in a process of its own. It starts when the plan is put to
the person, and its findings go out with the first event that comes after it has ended.
"""

import contextlib
import json
import os
import threading
from pathlib import Path

from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from mesh.runtime import processes
from recall.given import text_in
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.text.secrets import mask

# The hook client gives up on a sidecar after 1.1 s.
_WAIT_SECONDS = 0.75
_PLAN_CHARS = 200_000
_KEPT_SECONDS = 86400


def begin_audit(turn: HookContext) -> None:
    if turn.tool != "ExitPlanMode" or not turn.settings.audit.plans:
        return
    named = turn.text("tool_response", "filePath") or turn.text("tool_input", "planFilePath")
    file = os.path.realpath(named) if named else None
    plan = _plan(turn, file)
    key = short_hash(turn.session.id, plan, length=16)
    if not plan or turn.session.scratch.get("audited") == key:
        return
    home = turn.workspace.home
    _tidy(turn)
    request = {"dialog": turn.dialog.id, "plan": plan, "file": file}
    write_atomically(path := _folder(turn) / f"{key}.json", json.dumps(request))
    turn.session.scratch |= {"audited": key, "auditing": key}
    reaper = threading.Thread(
        target=processes.spawn(home, "mesh.audit", str(path)).wait, daemon=True
    )
    reaper.start()
    if file:
        turn.workspace.record_or_hold(records.PlanSeen(file, turn.dialog.project))
    reaper.join(_WAIT_SECONDS)


def deliver_audit(turn: HookContext) -> None:
    key = turn.session.scratch.get("auditing")
    if key and not turn.is_subagent and (result := _folder(turn) / f"{key}.found").exists():
        del turn.session.scratch["auditing"]
        if found := json.loads(result.read_bytes()):
            shown, text = found
            turn.tell(Notice("audit", key, Rank.REFUTED, text, for_person=shown))
        result.unlink()


def _plan(turn: HookContext, file: str | None) -> str:
    """The response comes first: the person may have edited the plan before approving it."""
    plan = turn.text("tool_response", "plan") or turn.text("tool_input", "plan")
    if file and not plan:
        with contextlib.suppress(BadInput):
            plan = text_in(file, turn.settings.limits)
    return mask(plan[:_PLAN_CHARS].encode(errors="replace").decode().replace("\r\n", "\n")).rstrip()


def _folder(turn: HookContext) -> Path:
    return turn.workspace.home.run / "audits"


def _tidy(turn: HookContext) -> None:
    for path in _folder(turn).glob("*"):
        with contextlib.suppress(OSError):
            if turn.now.timestamp() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()
