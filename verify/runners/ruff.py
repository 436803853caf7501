"""Ruff."""

from verify.runners.runner import Runner, Usual

RUNNERS = (
    Runner("ruff format", kind="lint", needs="--check --diff", settings="ruff.toml .ruff.toml"),
    Runner("ruff check", kind="lint", usual=(Usual("lint", "ruff check .", "*ruff.toml"),)),
)
