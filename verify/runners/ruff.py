"""Ruff."""

from verify.runners.runner import Runner, Usual, lints_unless_formatting

RUNNERS = (
    Runner(
        "ruff format",
        checks=lints_unless_formatting,
        kind="lint",
        needs="--check --diff",
        settings="ruff.toml .ruff.toml",
    ),
    Runner("ruff check", kind="lint", usual=(Usual("lint", "ruff check .", "*ruff.toml"),)),
)
