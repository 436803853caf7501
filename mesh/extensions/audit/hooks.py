"""Audit a plan as its session leaves plan mode.

The audit can outlast a hook, so it runs in a process of its own. It starts when the plan is put to
the person, and its findings go out with the first event that comes after it has ended.
"""

import contextlib
import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from mesh.briefing.notices import Notice, Rank
from mesh.events import (
    Event,
    Prompted,
    Stopping,
    Tool,
    ToolFinished,
    ToolRequested,
)
from mesh.extensions.audit.state import LatestAudit
from mesh.hook_context import HookContext, Hooks
from mesh.registry.signs import uses_audit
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


def begin_audit(hook: HookContext, event: ToolRequested | ToolFinished) -> None:
    has_failed = isinstance(event, ToolFinished) and not event.result.succeeded
    if event.call.tool is not Tool.PRESENT_PLAN or has_failed or not hook.settings.audit.plans:
        return
    named = event.call.plan_file
    file = os.path.realpath(named) if named else None
    plan = _plan(hook, event.call.plan, file)
    key = short_hash(hook.session.id, plan, length=16)
    if not plan or _latest(hook).key == key:
        return
    home = hook.workspace.home
    _tidy(hook)
    request = {"dialog": hook.dialog.id, "plan": plan, "file": file}
    write_atomically(path := _folder(hook) / f"{key}.json", json.dumps(request))
    hook.session.extensions["audit"] = LatestAudit(key, is_awaited=True)
    reaper = threading.Thread(
        target=processes.spawn(home, "mesh.extensions.audit", str(path)).wait, daemon=True
    )
    reaper.start()
    if file:
        hook.workspace.record_or_hold(records.PlanSeen(file, hook.dialog.project))
    reaper.join(_WAIT_SECONDS)


def deliver_audit(hook: HookContext, event: Event) -> Iterator[Notice]:
    if hook.is_subagent or not uses_audit(hook, event):
        return
    latest = _latest(hook)
    result = _folder(hook) / f"{latest.key}.found"
    if latest.is_awaited and result.exists():
        latest.is_awaited = False
        if found := json.loads(result.read_bytes()):
            shown, text = found
            yield Notice("audit", latest.key, Rank.REFUTED, text, for_person=shown)
        result.unlink()


def _latest(hook: HookContext) -> LatestAudit:
    return hook.session.state_of("audit", LatestAudit())


def _plan(hook: HookContext, plan: str, file: str | None) -> str:
    if file and not plan:
        with contextlib.suppress(BadInput):
            plan = text_in(file, hook.settings.limits)
    return mask(plan[:_PLAN_CHARS].encode(errors="replace").decode().replace("\r\n", "\n")).rstrip()


def _folder(hook: HookContext) -> Path:
    return hook.workspace.home.run / "audits"


def _tidy(hook: HookContext) -> None:
    for path in _folder(hook).glob("*"):
        with contextlib.suppress(OSError):
            if hook.now.timestamp() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()


HOOKS = Hooks(
    main={
        Prompted: (deliver_audit,),
        ToolRequested: (begin_audit, deliver_audit),
        ToolFinished: (begin_audit, deliver_audit),
        Stopping: (deliver_audit,),
    }
)
