"""Guess a project's usual checks, and tell whether a command is one of them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scanner.proofs import Kind
from verify.commands.calls import read_with
from verify.commands.grammar import Step, parse
from verify.runners import RUNNERS
from verify.runners.arguments import Refused

_TASKS: dict[Kind, tuple[str, ...]] = {
    "tests": ("test",),
    "lint": ("lint",),
    "types": ("typecheck", "type-check"),
    "build": ("build",),
}
# Python's way to name a runner, and the flags that only change how much is printed.
_HARMLESS_FLAGS = {"-m", "-q", "-qq", "--quiet", "-v", "-vv", "--verbose", "--silent"}


def usual_commands(
    root: Path, kind: Kind, is_installed: Callable[[str], bool] = lambda _: True
) -> Iterator[str]:
    """Yield the commands that probably check the project at ``root``, the likeliest first."""
    unlikely = []
    for runner in RUNNERS:
        for task in _TASKS[kind]:
            if runner.task_command and (command := runner.task_command(root, task)):
                yield command
        for usual in runner.usual:
            if usual.kind != kind or not any(any(root.glob(mark)) for mark in usual.marks.split()):
                continue
            if not usual.program or is_installed(usual.program) or _mentions(root, usual.program):
                yield usual.command
            else:
                unlikely.append(usual.command)
    yield from unlikely


def _mentions(root: Path, program: str) -> bool:
    """Say whether a file at the project's top names the program, as its settings would."""
    for file in root.iterdir():
        if file.suffix in (".toml", ".ini", ".cfg", ".txt", ".py"):
            with suppress(OSError):
                if program in file.name or program.encode() in file.read_bytes():
                    return True
    return False


def narrows_one_of(step: Step, commands: Iterable[str]) -> bool:
    """Return whether ``step`` is a step of these, at most narrowed by test names or paths."""
    for command in commands:
        with suppress(Refused):
            if any(_narrows(step, wider) for wider in parse(command)):
                return True
    return False


def _narrows(step: Step, wider: Step) -> bool:
    assert step.call and wider.call
    if (step.tool, step.call.tasks) != (wider.tool, wider.call.tasks):
        return False
    if not set(step.variables) <= set(wider.variables):
        return False
    known = read_with(wider.argv, wider.call.readers).flags
    free = step.call.filters | _HARMLESS_FLAGS
    flags = read_with(step.argv, step.call.readers).flags
    return all(name in free or (name, value) in known for name, value in flags)
