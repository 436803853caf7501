"""Playwright's test runner. ``probes/node.cjs`` makes it write JUnit XML."""

from verify.runners.runner import Runner
from verify.runners.tasks import by_tasks

RUNNERS = (
    Runner(
        "playwright test",
        checks=by_tasks,
        takes_value="--project -g --grep --grep-invert -c --config -j --workers --reporter "
        "--retries --timeout --max-failures --shard",
        filters="-g --grep --grep-invert --project",
        environment={"PLAYWRIGHT_HTML_OPEN": "never"},
        inherits="PLAYWRIGHT_BROWSERS_PATH",
        home_folders=".cache/ms-playwright",
        printed_passed=r"^ *+(\d+) passed \([\d.]+m?s?\)",
        absent=r"Executable doesn't exist at \S+|Host system is missing dependencies",
        settings="playwright.config.*",
    ),
)
