"""Playwright's test runner. ``probes/node.cjs`` makes it write JUnit XML."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "playwright test",
        "--project= -g~ --grep~ --grep-invert~ -c= --config= -j= --workers= --reporter= "
        "--retries= --timeout= -x --max-failures= --forbid-only --fully-parallel --quiet --shard=",
        variables=node.VARIABLES,
        # Its HTML reporter would serve the report until it is interrupted.
        environment={"PLAYWRIGHT_HTML_OPEN": "never"},
        inherits="PLAYWRIGHT_BROWSERS_PATH",
        home_folders=".cache/ms-playwright",
        printed_passed=r"^ *+(\d+) passed \([\d.]+m?s?\)",
        absent=r"Executable doesn't exist at \S+|Host system is missing dependencies",
        settings="playwright.config.*",
        filters="-g --grep --grep-invert --project",
    ),
)
