"""Prettier."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "prettier",
        "--check -c -l --list-different --config= --ignore-path= -u --ignore-unknown --cache "
        "--log-level= --no-color",
        kind="lint",
        variables=node.VARIABLES,
        needs="--check -c -l --list-different",
        settings=".prettierrc* prettier.config.* .prettierignore",
    ),
)
