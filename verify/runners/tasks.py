"""Tell from the name of a script or target what it checks."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scanner.proofs import Kind
from verify.runners.arguments import Refused

_TASK_WORDS: tuple[tuple[str, tuple[Kind, ...]], ...] = (
    (r"type-?check|check[-:_]?types?|\b(?:types?|typing|tsc|mypy|pyright)\b", ("types",)),
    (r"lint|clippy|\b(?:vet|ruff|flake8|fmt|format|style|analyze|credo|checkstyle)\b", ("lint",)),
    (
        r"tests?\b|\btest|\b(?:specs?|unit|e2e|integration|cov|coverage|jest|vitest|smoke)\b",
        ("tests",),
    ),
    (r"\b(?:build|compile|assemble|bundle\b|package\b)", ("build",)),
    (r"\b(?:checks?|ci|verify|validate|qa|precommit|preflight)\b", ("tests", "lint", "types")),
)
_RISKY_TASK = (
    r"(?:^|[-_:.])(?:deploy|publish|release|install|push|upload|migrate|seed|reset|drop|fix|write"
    r"|update|watch|serve|prod|production|staging|live|clean|setup|docker|ui)(?:$|[-_:.])"
    r"|^(?:fmt|format)$"
)


_TAKE_A_VALUE = "--workspace --filter -F -C -f --prefix --cwd --dir -pl -p -x"
_CHORES = (
    "install i ci add remove uninstall update init new create get mod view info why list ls "
    "publish deploy release sync lock"
)

KINDS: tuple[Kind, ...] = ("tests", "lint", "types", "build")
Kinds = tuple[Kind, ...]


def merged(groups: Iterable[Kinds]) -> Kinds:
    found = {kind for kinds in groups for kind in kinds}
    return tuple(kind for kind in KINDS if kind in found)


def tasks_among(arguments: Sequence[str]) -> list[str]:
    tasks = []
    for previous, word in pairwise(["", *arguments]):
        if word == "--":
            break
        if not (word.startswith(("-", "+")) or previous in _TAKE_A_VALUE.split() or "=" in word):
            tasks.append(word)
    return tasks


def is_chore(tasks: Sequence[str]) -> bool:
    """Whether the first is one of a tool's own subcommands, such as ``install``."""
    return bool(tasks) and tasks[0] in _CHORES.split()


def by_own_tasks(arguments: Sequence[str]) -> Kinds:
    """Say what a tool checks whose every operand is a task of the project's."""
    return merged(map(kinds_of_task, tasks_among(arguments)))


def by_tasks(arguments: Sequence[str]) -> Kinds:
    """Say what a tool checks that runs the project's tasks and has subcommands of its own too."""
    if is_chore(tasks_among(arguments)):
        return ()
    return ("build",) if "--build" in arguments else by_own_tasks(arguments)


def by_subcommand(arguments: Sequence[str]) -> Kinds:
    return by_tasks(tasks_among(arguments)[:1])


def by_sessions(arguments: Sequence[str]) -> Kinds:
    """Say what tox or nox checks. With no session named, that is tests."""
    return merged(map(kinds_of_task, arguments)) or ("tests",)


def by_phases(arguments: Sequence[str]) -> Kinds:
    """Say what Maven or Gradle checks. Packaging runs the tests too."""
    if {"install", "package", "build"}.isdisjoint(tasks_among(arguments)):
        return by_tasks(arguments)
    skips = "-x" in arguments or any("skip" in word for word in arguments)
    return ("build",) if skips else ("tests", "build")


def kinds_of_task(name: str) -> tuple[Kind, ...]:
    """What a script or target checks, going by its name."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", name[:100]).lower()
    return next((kinds for pattern, kinds in _TASK_WORDS if re.search(pattern, name)), ())


def check_task(tool: str, name: str) -> None:
    """Raise `Refused` unless ``name`` sounds like a check and like nothing riskier."""
    is_plain = re.fullmatch(r"[\w:.-]+", name) and not re.search(_RISKY_TASK, name.lower())
    if not is_plain or not kinds_of_task(name):
        raise Refused(f"`{tool} {name}` isn't named like a test, lint, type or build task")
