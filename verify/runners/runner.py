"""The shape of a runner, and the check of its arguments."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass


class Refused(Exception):
    """The command is outside the grammar. The message says which part."""


@dataclass(frozen=True, slots=True)
class Runner:
    name: str
    """The program, with its subcommand if it has one."""
    flags: str
    """``-c=`` takes a value, ``--cov?`` may have one attached, ``-k~`` takes one that is no path,
    and ``--watch=false`` takes only that one."""
    variables: str = ""
    needs: str = ""
    """A flag without which the command is no check."""
    subcommands: str = ""
    """Words that would make the program do something else than check."""

    def check(self, arguments: Sequence[str]) -> list[str]:
        """Return the operands among ``arguments``, or raise `Refused`."""
        if self.needs and self.needs not in arguments:
            raise Refused(f"`{self.name}` is a check only with {self.needs}")
        operands = read_flags(self.name, self.flags, arguments)
        if operands and operands[0] in self.subcommands.split():
            raise Refused(f"`{self.name} {operands[0]}` is no check")
        return operands


def read_flags(tool: str, flags: str, arguments: Sequence[str], *, stop: bool = False) -> list[str]:
    """Return the operands; with ``stop``, everything from the first of them on."""
    known = {flag.rstrip("=?~"): flag[-1] for flag in flags.split()}
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if not word.startswith("-"):
            if stop:
                return [word, *words]
            operands.append(inside(word))
        elif word != "--" and not ("=" in word[:-1] and word in known):
            name, value = _flag(tool, word, known)
            if value is None and known[name] in "=~":
                value = next(words, "")
            if value and value != "/dev/null" and known[name] != "~":
                inside(value)
    return operands


def inside(value: str) -> str:
    """Return ``value``, unless some part of it is a path that leads out of the copy."""
    for part in re.split(r"[=,:\s]", value):
        if (
            part.startswith(("/", "~", "@/", "@."))
            or posixpath.normpath(part).split("/")[0] == ".."
        ):
            raise Refused(f"the path {value} leads out of the project")
    return value


def _flag(tool: str, word: str, known: dict[str, str]) -> tuple[str, str | None]:
    name, equals, value = word.partition("=")
    if name in known:
        return name, value if equals else None
    if not word.startswith("--"):
        for index, letter in enumerate(word[1:], start=2):
            if f"-{letter}" not in known:
                break
            if known[f"-{letter}"] in "=?~" or index == len(word):
                return f"-{letter}", word[index:] or None
    raise Refused(f"{name} isn't among the flags that the verifier passes to {tool}")
