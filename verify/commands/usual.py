"""Guess a project's checks from the files at its root."""

import re
from collections.abc import Iterator
from pathlib import Path

from scanner.proofs import Kind
from verify.runners.package_json import manager_of, scripts_of

_TASKS: dict[Kind, tuple[str, ...]] = {
    "tests": ("test",),
    "lint": ("lint",),
    "types": ("typecheck", "type-check"),
    "build": ("build",),
}
_BY_FILE: dict[Kind, dict[str, str]] = {
    "tests": {
        "go.mod": "go test ./...",
        "Cargo.toml": "cargo test",
        "manage.py": "python manage.py test",
        "pom.xml": "mvn test",
        "gradlew": "./gradlew test",
        ".rspec": "rspec",
        "phpunit.xml*": "phpunit",
        "pytest.ini": "python -m pytest -q",
        "test_*.py": "python -m pytest -q",
        "test*/**/test_*.py": "python -m pytest -q",
        "pyproject.toml": "python -m pytest -q",
    },
    "lint": {"go.mod": "go vet ./...", "Cargo.toml": "cargo clippy", "*ruff.toml": "ruff check ."},
    "types": {"mypy.ini": "mypy .", "pyrightconfig.json": "pyright"},
    "build": {"go.mod": "go build ./...", "Cargo.toml": "cargo build"},
}


def usual_commands(root: Path, kind: Kind) -> Iterator[str]:
    """Yield the likeliest first: the project's own task, then its tool's everyday command."""
    scripts = scripts_of(root)
    for task in _TASKS[kind]:
        if task in scripts and "no test specified" not in str(scripts[task]):
            manager = manager_of(root, ".")
            yield "npm test" if (manager, task) == ("npm", "test") else f"{manager} run {task}"
    for pattern, command in _BY_FILE[kind].items():
        if any(root.glob(pattern)):
            yield command
    makefile = root / "Makefile"
    text = makefile.read_text(encoding="utf-8", errors="replace") if makefile.is_file() else ""
    for task in _TASKS[kind]:
        if re.search(rf"(?m)^{task} *:(?!=)", text):
            yield f"make {task}"
