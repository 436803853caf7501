"""Recognise a command as a check, by what we know of its tools."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile

from scanner.shell import is_assignment, split
from verify.runners import TOOLS
from verify.runners.runner import Runner
from verify.runners.tasks import KINDS, Kinds, kinds_of_task, merged

INTERPRETERS = r"python[\d.]*|pypy3?|py|bash|sh|zsh|node|tsx|ts-node|ruby|php|perl"
_NO_CHECK = (
    "--version --help -h --collect-only --co --listTests --dry-run --init --fixtures --markers "
    "--showConfig --no-run -list --list"
)
# Of the runners that share a program, the first one speaks for it.
_BY_PROGRAM = {
    name.rpartition("/")[2]: tool
    for tool in reversed(TOOLS)
    for name in (tool.program, *tool.aliases.split())
    if tool.kind or tool.checks or tool.starts_command
}


@lru_cache(maxsize=256)
def kinds_of_line(line: str) -> Kinds:
    """Return what a shell line checks, tests first."""
    return merged(kinds_of(command.argv) for command in split(line))


def kinds_of(argv: Sequence[str], depth: int = 0) -> Kinds:
    """Return what one command checks, which is nothing if it is no check."""
    words = list(dropwhile(is_assignment, argv[:200]))
    if not words or depth > 4 or not set(_NO_CHECK.split()).isdisjoint(words):
        return ()
    name, rest = words[0].rpartition("/")[2], words[1:]
    if name == "mesh":
        return kinds_of(rest[rest.index("--") + 1 :], depth + 1) if "--" in rest else ()
    if re.fullmatch(INTERPRETERS, name):
        return _of_interpreter(rest, depth)
    # Python's `build` is only ever started as a module.
    if name in _BY_PROGRAM and (name != "build" or depth):
        return _of_tool(_BY_PROGRAM[name], rest, depth)
    return _of_script(words[0], rest) if "/" in words[0] else ()


def _of_tool(tool: Runner, rest: list[str], depth: int) -> Kinds:
    kinds: Kinds = ()
    inner = _BY_PROGRAM.get(rest[0]) if rest and tool.starts_installed_programs else None
    if tool.starts_command and tool.starts_command(rest):
        kinds = _of_launched(rest, depth)
    elif inner and inner.kind:
        kinds = kinds_of(rest, depth + 1)
    if kinds:
        return kinds
    if tool.checks:
        return tool.checks(rest)
    return (tool.kind,) if tool.kind else ()


def _of_launched(rest: list[str], depth: int) -> Kinds:
    for index, word in enumerate(rest[:12]):
        if word in ("echo", "printf", "cat", "grep", "which", "pip", "-v", "ls"):
            break
        is_value = index and rest[index - 1] in ("--with", "--group", "--extra", "--from", "-p")
        if not is_value and (kinds := kinds_of(rest[index:], depth + 2)):
            return kinds
    return ()


def _of_interpreter(rest: list[str], depth: int) -> Kinds:
    if "--test" in rest:
        return ("tests",)
    for index, word in enumerate(rest):
        after = rest[index + 1 :]
        if word == "-m":
            return kinds_of(after, depth + 1)
        if word in ("-c", "-lc", "-e"):
            inner = split(after[0]) if after and word != "-e" else []
            return merged(kinds_of(command.argv, depth + 1) for command in inner)
        if not word.startswith("-") and rest[index - 1] not in ("-W", "-X"):
            return kinds_of([word, *after], depth + 1) or _of_script(word, after)
    return ()


def _of_script(path: str, rest: list[str]) -> Kinds:
    name = path.rpartition("/")[2]
    if not path.isascii() or re.search(r"\.(?!sh$|bash$|py$|[cm]?[jt]s$|rb$|pl$|php$)\w+$", name):
        return ()
    kinds = kinds_of_task(name) or (kinds_of_task(rest[0]) if rest and rest[0].isalpha() else ())
    return kinds or (KINDS[:3] if path.endswith("ci/run") else ())
