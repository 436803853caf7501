"""What a shell command that a session ran shows about its checks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scanner.proofs import Kind
from verify.checks import kinds_of, merged
from verify.shell import Simple, split
from verify.summaries import summarise

_LONGEST = 50_000
_PIPES = ("|", "|&")
_SILENT_WHEN_CLEAN = ("tsc", "eslint", "flake8", "vet", "build", "shellcheck", "vue-tsc")


@dataclass(frozen=True, slots=True)
class Observation:
    command: str
    kinds: tuple[Kind, ...]
    passed: bool
    count: int | None


def observe(command: str, output: str, succeeded: bool) -> Observation | None:
    """Read one Bash tool call. None if it ran no check, or only launched one."""
    commands = split(command[:_LONGEST])
    found = {
        index: kinds
        for index, simple in enumerate(commands)
        if (kinds := kinds_of(simple.argv)) and not _in_background(commands, index)
    }
    if not found:
        return None
    kinds = merged(found.values())
    summary = summarise(_without_echoes(output, commands))
    count = summary.count if "tests" in kinds else None
    if succeeded and all(_status_shows(commands, index) for index in found):
        passed = True
    elif not succeeded and max(found) == len(commands) - 1:
        passed = False
    elif summary.green is None:
        passed = succeeded and _quietly_clean(commands, list(found), output)
    else:
        passed = summary.green
    return Observation(_check_part(commands, list(found)), kinds, passed and count != 0, count)


def _in_background(commands: Sequence[Simple], index: int) -> bool:
    ends = (simple.then for simple in commands[index:] if simple.then not in (*_PIPES, "&&", ")"))
    return next(ends, "") == "&" and not any(simple.argv[:1] == ["wait"] for simple in commands)


def _status_shows(commands: Sequence[Simple], index: int) -> bool:
    """Whether the whole line can only succeed if this command does."""
    if commands[index].argv[0] == "!" or (index and commands[index - 1].then == "||"):
        return False
    options = " ".join(" ".join(c.argv) for c in commands[:index] if c.argv[:1] == ["set"])
    carries = {"&&", "(", ")", ""}
    if "pipefail" in options:
        carries.update(_PIPES)
    if re.search(r" -[a-z]*e|errexit", options):
        carries.update(";\n")
    operators = [simple.then for simple in commands[index:]]
    return carries.issuperset(operators[:-1]) and operators[-1] != "&"


def _quietly_clean(commands: Sequence[Simple], checks: Sequence[int], output: str) -> bool:
    """A linter that prints nothing when clean has silence, or an echoed status, as its summary."""
    if any("tests" in kinds_of(commands[index].argv) for index in checks):
        return False
    last = checks[-1]
    if "$?" in " ".join(word for simple in commands[last + 1 : last + 2] for word in simple.argv):
        return commands[last].then not in _PIPES and bool(re.search(r"(?<!\d)0\s*+$", output))
    return (
        all(set(commands[index].argv) & set(_SILENT_WHEN_CLEAN) for index in checks)
        and all(set(simple.redirects) <= {"2>&1"} for simple in commands)
        and all(simple.argv[:1] in (["tail"], ["head"]) for simple in commands[last + 1 :])
        and not output.strip()
    )


def _without_echoes(output: str, commands: Sequence[Simple]) -> str:
    echoed = {
        line.strip()
        for simple in commands
        if simple.argv[:1] in (["echo"], ["printf"])
        for line in re.split(
            r"\n|\\n", " ".join(w for w in simple.argv[1:] if w not in ("-e", "-n"))
        )
    }
    return "\n".join(line for line in output.split("\n") if line.strip() not in echoed)


def _check_part(commands: Sequence[Simple], checks: Sequence[int]) -> str:
    parts = []
    for index, simple in enumerate(commands[: checks[-1] + 1]):
        if index in checks or simple.argv[:1] == ["cd"]:
            text = " ".join(word.raw for word in simple.words)
            parts.append(re.sub(r"^(?:(?:time|timeout \d+\w?|if|then|do|env|\{) )+", "", text))
    return " && ".join(parts)
