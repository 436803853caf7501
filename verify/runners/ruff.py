"""Ruff."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "ruff format",
        "--check --diff -q --quiet --no-cache --exclude= --config= --line-length= --preview",
        kind="lint",
        needs="--check --diff",
        settings="ruff.toml .ruff.toml",
    ),
    Runner(
        "ruff check",
        "-q --quiet -v --no-cache --no-fix --select= --extend-select= --ignore= --exclude= "
        "--extend-exclude= --force-exclude --output-format= --statistics --config= --preview "
        "--line-length= --target-version= --isolated",
        kind="lint",
    ),
)
