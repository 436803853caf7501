"""Next.js."""

from verify.runners.runner import Runner
from verify.runners.tasks import by_tasks

RUNNERS = (
    Runner(
        "next build",
        checks=by_tasks,
        environment={"NEXT_TELEMETRY_DISABLED": "1"},
        absent=r"Failed to fetch `[^`]+` from Google Fonts",
        settings="next.config.*",
    ),
    Runner("next lint"),
)
