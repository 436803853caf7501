"""The log of the instruction files that sessions have loaded."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from mesh.events import InstructionsLoaded
from mesh.extensions.common.governed_files import fingerprint_of
from mesh.extensions.layers.slots import Slots
from mesh.hook_context import HookContext
from mesh.runtime.home import Home

_LONGEST_LOG = 512 * 1024


def log_load(hook: HookContext, event: InstructionsLoaded) -> None:
    if not os.path.isfile(event.path):
        return
    file, dialog = os.path.realpath(event.path), hook.dialog
    slot = Slots(hook.workspace, dialog.project, dialog.checkout, hook.trees).alone(file)
    entry = {
        "at": hook.now.isoformat(timespec="seconds"),
        "project": dialog.project,
        "dialog": dialog.name,
        "session": hook.session.id,
        "file": file,
        "sha256": fingerprint_of(file),
        "layer": slot.layer,
        "declared_layer": slot.declared_layer,
        "memory_type": event.kind or None,
        "load_reason": event.why or None,
    }
    older, log = _logs(hook.workspace.home)
    with open(log, "a", encoding="utf-8") as stream:
        stream.write(json.dumps(entry) + "\n")
        is_full = stream.tell() > _LONGEST_LOG
    if is_full:
        log.replace(older)


def loads_in(home: Home, project: str) -> list[dict[str, Any]]:
    """Return them oldest first. A line that a crash tore is skipped."""
    entries = []
    for log in filter(Path.exists, _logs(home)):
        for line in log.read_bytes().splitlines():
            with contextlib.suppress(ValueError):
                entries.append(json.loads(line))
    return [entry for entry in entries if entry.get("project") == project]


def _logs(home: Home) -> tuple[Path, Path]:
    return home.logs / "instructions.1.jsonl", home.logs / "instructions.jsonl"
