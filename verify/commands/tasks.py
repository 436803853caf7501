"""Tell from the name of a script or target what it checks."""

import re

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


def kinds_of_task(name: str) -> tuple[Kind, ...]:
    """What a script or target checks, going by its name."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", name[:100]).lower()
    return next((kinds for pattern, kinds in _TASK_WORDS if re.search(pattern, name)), ())


def check_task(tool: str, name: str) -> None:
    """Raise `Refused` unless ``name`` sounds like a check and like nothing riskier."""
    is_plain = re.fullmatch(r"[\w:.-]+", name) and not re.search(_RISKY_TASK, name.lower())
    if not is_plain or not kinds_of_task(name):
        raise Refused(f"`{tool} {name}` isn't named like a test, lint, type or build task")
