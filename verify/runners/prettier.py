"""Prettier."""

from verify.runners.runner import Runner, lints_with_check_flag

RUNNERS = (
    Runner(
        "prettier",
        checks=lints_with_check_flag,
        kind="lint",
        needs="--check -c -l --list-different",
        settings=".prettierrc* prettier.config.* .prettierignore",
    ),
)
