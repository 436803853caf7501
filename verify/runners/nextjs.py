"""Next.js."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "next build",
        environment={"NEXT_TELEMETRY_DISABLED": "1"},
        absent=r"Failed to fetch `[^`]+` from Google Fonts",
        settings="next.config.*",
    ),
    Runner("next lint"),
)
