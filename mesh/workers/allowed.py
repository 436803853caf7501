"""Say which commands a worker may run without being asked: Git's everyday ones, ours, its check."""

import re
from contextlib import suppress

from mesh.agents.agent import ANSWERING_COMMANDS
from scanner.contracts.model import Contract
from verify.commands.grammar import parse
from verify.runners.arguments import Refused

_GIT = ("status", "diff", "log", "show", "add", "rm", "mv", "commit", "merge", "restore")
_OURS = (*ANSWERING_COMMANDS, "mesh prove", "mesh check", "mesh conflicts")
# In a client's rule, other characters have meanings of their own.
_PLAIN = r"[\w ./:=@+-]+"


def allowed_commands(contract: Contract, usual: list[str]) -> list[str]:
    """List the commands that its worker may run. ``usual`` are the project's checks.

    A giver could name anything as a check, and a worker would run it outside our sandbox. So it is
    allowed only as far as it starts known runners. `mesh check` runs anything else.
    """
    checks = []
    for line in filter(None, (contract.check, *usual)):
        with suppress(Refused):
            checks += [" ".join(step.argv) for step in parse(line) if step.call]
    plain = [check for check in checks if re.fullmatch(_PLAIN, check)]
    return list(dict.fromkeys((*_OURS, *(f"git {verb}" for verb in _GIT), *plain)))
