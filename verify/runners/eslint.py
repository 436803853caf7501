"""ESLint."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "eslint",
        kind="lint",
        wrong_command=r"couldn't find an? (?:eslint\.config|configuration file)",
        settings="eslint.config.* .eslintrc* .eslintignore eslint-suppressions.json",
    ),
)
