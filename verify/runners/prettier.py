"""Prettier."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "prettier",
        kind="lint",
        needs="--check -c -l --list-different",
        settings=".prettierrc* prettier.config.* .prettierignore",
    ),
)
