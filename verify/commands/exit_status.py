"""Tell whether a shell line keeps the exit status of one of its commands."""

import re
from collections.abc import Sequence

from scanner.shell import Simple

PIPES = ("|", "|&")


def status_shows(commands: Sequence[Simple], index: int) -> bool:
    """Whether the whole line can only succeed if this command does."""
    if commands[index].argv[0] == "!" or (index and commands[index - 1].then == "||"):
        return False
    options = " ".join(" ".join(c.argv) for c in commands[:index] if c.argv[:1] == ["set"])
    carries = {"&&", "(", ")", ""}
    if "pipefail" in options:
        carries.update(PIPES)
    if re.search(r" -[a-z]*e|errexit", options):
        carries.update(";\n")
    operators = [simple.then for simple in commands[index:]]
    if operators[0] == "||" and any(c.argv[:1] == ["exit"] for c in commands[index + 1 :][:1]):
        return commands[index + 1].argv[1:] != ["0"]
    return carries.issuperset(operators[:-1]) and operators[-1] != "&"
