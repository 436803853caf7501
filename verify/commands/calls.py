"""See through wrappers such as ``uv run``, ``npx`` and ``make`` to the check that they start."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.runners import RUNNERS
from verify.runners.arguments import Arguments, Refused, read_arguments
from verify.runners.runner import Runner
from verify.runners.tasks import check_task

_MOST_WRAPPERS = 4
_INSTALLED_PROGRAM = r"(?:[\w.-]+/)*(?:[\w.-]*env[\w.-]*/bin|node_modules/\.bin)/([^/]+)"
_ALIASES = {alias: runner.program for runner in RUNNERS for alias in runner.aliases.split()}
_BY_NAME = {tuple(runner.name.split()): runner for runner in RUNNERS}


@dataclass(frozen=True, slots=True)
class Call:
    """What a command turns out to start."""

    runners: tuple[Runner, ...]
    """The wrappers, then the innermost runner that we can see."""
    operands: tuple[str, ...] = ()
    folder: str = "."
    """The folder whose environment it uses, relative to where it is started."""
    tasks: tuple[str, ...] = ()
    """The project's own scripts or targets, whose text can only be read in a checkout."""

    @property
    def readers(self) -> Sequence[Runner]:
        """Return the runners that may get its arguments. A task can pass them on to any."""
        return RUNNERS if self.tasks else self.runners

    @property
    def filters(self) -> set[str]:
        return {flag for runner in self.readers for flag in runner.filters.split()}


def identify(argv: Sequence[str], depth: int = 0) -> Call:
    """Name the check that ``argv`` starts, or raise `Refused`."""
    if not argv:
        raise Refused("it names no program")
    found = find_runner(argv)
    if found is None or depth > _MOST_WRAPPERS:
        raise Refused(f"`{' '.join(argv[:2])}` is no known test, lint, type or build command")
    runner, arguments = found
    if runner.unwrap is None:
        return Call((runner,), tuple(runner.operands(arguments)))
    inner = runner.unwrap(runner, arguments)
    if inner.command and (find_runner(inner.command) or not inner.tasks):
        call = identify(inner.command, depth + 1)
        return replace(
            call,
            runners=(runner, *call.runners),
            folder=posixpath.join(inner.folder, call.folder),
            tasks=(*inner.tasks, *call.tasks),
        )
    if not inner.tasks:
        raise Refused(f"`{runner.name}` alone is no check")
    for task in inner.tasks:
        check_task(runner.name, task)
    return Call((runner,), folder=inner.folder, tasks=tuple(inner.tasks))


def find_runner(argv: Sequence[str]) -> tuple[Runner, Sequence[str]] | None:
    """Return the runner with the longest name that begins ``argv``, and its arguments."""
    words = (_program(argv[0]), *argv[1:3])
    for length in range(len(words), 0, -1):
        if runner := _BY_NAME.get(words[:length]):
            return runner, argv[length:]
    return None


def read_with(arguments: Sequence[str], runners: Sequence[Runner]) -> Arguments:
    """Sort arguments that may be meant for any of ``runners``."""
    takes_value = {flag for runner in runners for flag in runner.takes_value.split()}
    return read_arguments(arguments, takes_value)


def _program(word: str) -> str:
    if installed := re.fullmatch(_INSTALLED_PROGRAM, word):
        word = installed[1]
    if re.fullmatch(r"python3(?:\.\d+)?", word):
        return "python"
    return _ALIASES.get(word.removeprefix("./") if word.count("/") > 1 else word, word)
