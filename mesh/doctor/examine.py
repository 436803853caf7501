"""Run every check. None of them changes or starts anything."""

import os
from collections.abc import Callable, Iterator

from mesh.agents import AGENTS
from mesh.doctor import machine, own_files, package
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.workspace import Workspace
from scanner.errors import MeshError


def _hooks(home: Home) -> Iterator[Finding]:
    for agent in AGENTS.values():
        yield from agent.examine(home)
    if os.environ.get("MESH_OFF", "0") not in ("", "0"):
        yield Finding("hooks", "warning", "MESH_OFF silences sessions started here", "Unset it.")
    if Workspace(home).state.paused:
        yield Finding("hooks", "warning", "the mesh is paused", "Run `mesh resume`.")


_CHECKS: dict[str, Callable[[Home], Iterator[Finding]]] = {
    "package": package.needs,
    "hooks": _hooks,
    "settings": own_files.settings,
    "model": machine.model,
    "inotify": machine.inotify,
    "sockets": machine.sockets,
    "sandbox": machine.sandbox,
    "trust": own_files.trust,
    "journal": own_files.journal,
    "cache": own_files.cache,
}


def examine(home: Home) -> list[Finding]:
    """A check that can't be made is a finding too, and hides no other."""
    findings: list[Finding] = []
    for name, check in _CHECKS.items():
        try:
            findings += check(home)
        except (OSError, MeshError) as error:
            fix = f"Check that you can read and write that path. Our state is in {home.root}."
            findings.append(Finding(name, "problem", f"can't be checked: {error}", fix))
        except ImportError as error:
            message = f"can't be checked: {error}"
            findings.append(Finding(name, "problem", message, package.REINSTALL))
    return findings
