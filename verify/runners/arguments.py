"""Check a command's arguments against the flags that its runner lists."""

import posixpath
import re
from collections.abc import Sequence


class Refused(Exception):
    """The command is outside the grammar. The message says which part."""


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


def value_of(arguments: Sequence[str], *names: str) -> str | None:
    """Return the value of the first of the flags ``names`` among ``arguments``."""
    for index, word in enumerate(arguments):
        name, equals, value = word.partition("=")
        if name in names and equals:
            return value
        if name in names and index + 1 < len(arguments):
            return arguments[index + 1]
    return None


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
