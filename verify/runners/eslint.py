"""ESLint."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "eslint",
        "--max-warnings= --ext= -c= --config= --quiet -f= --format= --cache --no-cache --no-color "
        "--ignore-pattern= --report-unused-disable-directives --no-warn-ignored",
        kind="lint",
        variables=f"{node.VARIABLES} ESLINT_USE_FLAT_CONFIG",
        wrong_command=r"couldn't find an? (?:eslint\.config|configuration file)",
        settings="eslint.config.* .eslintrc* .eslintignore eslint-suppressions.json",
    ),
)
