"""Run every check. None of them changes your state or settings."""

import os
import shutil
from collections.abc import Callable, Iterator

from mesh.agents import AGENTS, DEFAULT
from mesh.agents.agent import Agent
from mesh.doctor import machine, own_files, package
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.workspace import Workspace
from scanner.errors import MeshError


def _examine_agent(home: Home, agent: Agent) -> Iterator[Finding]:
    from mesh.doctor.fire_hook import fire_hook

    findings = list(agent.examine(home))
    yield from findings
    argv = agent.start_hook(home)
    if argv and not any((one.check, one.status) == ("hooks", "problem") for one in findings):
        yield fire_hook(agent, argv)


def _hooks(home: Home) -> Iterator[Finding]:
    installed = [agent for agent in AGENTS.values() if agent.is_installed(home)]
    for agent in AGENTS.values():
        is_expected = agent is DEFAULT and (not installed or agent.start_hook(home))
        if agent in installed or is_expected:
            yield from _examine_agent(home, agent)
        elif shutil.which(agent.name):
            fix = f"If you use it, run `mesh install --agent {agent.name}`."
            yield Finding(agent.name, "warning", f"{agent.title} has none of our hooks", fix)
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
    "skipped": own_files.skipped,
    "trust": own_files.trust,
    "journal": own_files.journal,
    "cache": own_files.cache,
}


def examine(home: Home) -> list[Finding]:
    """Run every check. A check that can't be made is a finding too, and hides no other."""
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
