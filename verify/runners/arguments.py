"""Tell the flags of a command from its operands."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass


class Refused(Exception):
    """The command is no plain call of a known runner. The message says which part."""


@dataclass(frozen=True, slots=True)
class Arguments:
    flags: list[tuple[str, str]]
    """Each with its value, which may be empty."""
    operands: list[str]


def read_arguments(
    words: Sequence[str], takes_value: Collection[str], *, stop: bool = False
) -> Arguments:
    """Sort ``words``. With ``stop``, everything from the first operand on is an operand."""
    found = Arguments([], [])
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            found.operands.append(word)
            if stop:
                found.operands.extend(remaining)
        elif word != "--":
            name, equals, value = word.partition("=")
            if name in takes_value and not equals:
                value = next(remaining, "")
            found.flags.append((name, value))
    return found


def value_of(arguments: Sequence[str], *names: str) -> str | None:
    """Return the value of the first of the flags ``names`` among ``arguments``."""
    for name, value in read_arguments(arguments, names).flags:
        if name in names:
            return value
    return None


def inside(value: str) -> str:
    """Return ``value``, unless some part of it is a path that leads out of the copy."""
    for part in re.split(r"[=,:\s]", re.sub(r"^-[A-Za-z]", "", value)):
        goes_up = posixpath.normpath(part).split("/")[0] == ".."
        if goes_up or (part.startswith(("/", "~", "@/", "@.")) and part != "/dev/null"):
            raise Refused(f"the path {value} leads out of the project")
    return value
