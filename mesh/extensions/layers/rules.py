"""Compile what PreToolUse denies, and keep a copy for the hook client to use by itself."""

import json
import os
from collections.abc import Mapping
from typing import Any

from mesh.extensions.gate.status import Gate
from mesh.extensions.common.governed_files import json_object, read_page
from mesh.extensions.layers.grants import pins_of
from mesh.extensions.common.stores import global_store
from mesh.workspace import Workspace
from scanner.files import write_atomically
from scanner.journal.records import Grant
from scanner.problems import Unreadable
from scanner.text.quote import inert

Rules = dict[str, Any]

_FILE = "run/deny.json"


def compile_rules(workspace: Workspace, gates: Mapping[str, Rules | None] = {}) -> Rules:
    """``gates`` replaces what is known of those roots; ``None`` is a gate that doesn't block."""
    known = _published(workspace).get("gates", {}) | dict(gates)
    store = global_store(workspace).root
    rules: Rules = {
        "pins": [_pin(workspace, pin) for pin in pins_of(workspace, None)],
        "gates": {root: gate for root, gate in known.items() if gate and os.path.isdir(root)},
        "stores": [store] if os.path.isdir(store) else [],
    }
    if rules["pins"]:
        home = workspace.home
        rules["files"] = [str(path) for path in (home.root / _FILE, home.config, home.journal)]
    return {key: value for key, value in rules.items() if value}


def publish(workspace: Workspace, gates: Mapping[str, Rules | None] = {}) -> None:
    if compile_rules(workspace, gates) != _published(workspace):
        with workspace.lock():
            text = json.dumps(compile_rules(workspace, gates))
            write_atomically(workspace.home.root / _FILE, text)


def gate_rule(gate: Gate, mode: str) -> Rules | None:
    """``mode`` is the project's; a session that ``mesh run`` started has its own."""
    package = gate.package
    if not (package.exists and gate.is_blocked):
        return None
    paths = ["mica.yaml", "memory", *(layer.path for layer in package.layers)]
    real = (os.path.realpath(f"{package.root}/{p}") for p in paths if "\0" not in p)
    return {
        "mode": mode,
        "reason": f"The MICA gate is BLOCKED: {inert(gate.cause, 600)} Until `mesh gate` passes, "
        "you may only read, and repair the package.",
        "repair": [path for path in real if path.startswith(f"{package.root}/")],
        "anchor": f"{package.root}/{package.manifest or package.layers[0].path}",
    }


def _pin(workspace: Workspace, pin: Grant) -> Rules:
    """A pin holds in every worktree of its project, and protects their copies of the file."""
    dialogs = workspace.state.directory.of_project(pin.project or "")
    roots = sorted({pin.project, *(dialog.checkout for dialog in dialogs)}) if pin.project else []
    holder = max((root for root in roots if pin.file.startswith(f"{root}/")), default=None)
    copies = [root + pin.file[len(holder) :] for root in roots] if holder else [pin.file]
    return {
        "name": inert(pin.file),
        "files": copies,
        "roots": roots or None,
        "commands": list(pin.commands),
        "paths": list(pin.paths),
    }


def _published(workspace: Workspace) -> Rules:
    page = read_page(f"{workspace.home.root}/{_FILE}")
    try:
        return json_object(page) if page else {}
    except Unreadable:
        return {}
