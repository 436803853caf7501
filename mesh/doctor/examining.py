"""Run every check. None of them changes or starts anything."""

from collections.abc import Callable, Iterator

from mesh.doctor import client, machine, package, state
from mesh.doctor.findings import Finding
from mesh.home import Home
from scanner.errors import MeshError

_CHECKS: dict[str, Callable[[Home], Iterator[Finding]]] = {
    "package": package.needs,
    "hooks": client.hooks,
    "client": client.version,
    "settings": state.settings,
    "model": machine.model,
    "inotify": machine.inotify,
    "sockets": machine.sockets,
    "sandbox": machine.sandbox,
    "trust": state.trust,
    "journal": state.journal,
    "cache": state.cache,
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
