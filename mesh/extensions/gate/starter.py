"""Write a small package that passes the self-test."""

import json
import os
from datetime import date
from pathlib import Path

from mesh.extensions.gate.packages import load_package
from scanner.errors import BadInput
from scanner.files import write_atomically

_SPEC = "0.2.4"
_ARCHIVE, _PLAYBOOK = "memory/mica_archive.json", "memory/mica_playbook.md"
_MANIFEST = """\
mica_spec: "{spec}"
name: {name}
mode: memory_injection
layers:
  - name: archive
    path: {archive}
    format: json
    loading_hint: always
  - name: playbook
    path: {playbook}
    format: markdown
    loading_hint: always
invocation_protocol:
  primary_pattern: readme_protocol
drift_profile:
  enabled: true
  default_action: warn_continue
"""
_INVARIANT = {
    "id": "DI-001",
    "label": "ask-before-changing-invariants",
    "statement": "Ask the user before adding, changing or removing a design invariant.",
    "severity": "critical",
    "binding": {"origin_episode": "The package was created."},
}


def write_starter(root: str, today: date) -> list[str]:
    """Return the files written. Nothing is overwritten, and an archive by itself is adopted."""
    package, name = load_package(root), os.path.basename(root)
    if package.manifest:
        raise BadInput(f"{root} already has {package.manifest}. `mesh gate` tests it.")
    archive = package.layers[0].path if package.layers else _ARCHIVE
    values = {"name": name, "archive": archive, "playbook": _PLAYBOOK}
    spelled = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    texts = {
        archive: _archive(name, today),
        _PLAYBOOK: f"# Playbook of {name}\n\nWrite here how to build, test and release it.\n",
        "mica.yaml": _MANIFEST.format(spec=_SPEC, **spelled),
    }
    new = {Path(root, p): text for p, text in texts.items() if not os.path.lexists(f"{root}/{p}")}
    for path, text in new.items():
        write_atomically(path, text, 0o644)
    return [str(path) for path in new]


def _archive(name: str, today: date) -> str:
    archive = {
        "mica_spec": _SPEC,
        "project": {"name": name, "version": "0.1.0"},
        "operation_meta": {"last_updated": today.isoformat()},
        "design_invariants": [_INVARIANT],
    }
    return json.dumps(archive, indent=2, ensure_ascii=False) + "\n"
