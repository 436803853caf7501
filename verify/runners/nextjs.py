"""Next.js."""

from verify.runners import node
from verify.runners.runner import Runner

_VARIABLES = f"{node.VARIABLES} NEXT_TELEMETRY_DISABLED"

RUNNERS = (
    Runner(
        "next build",
        "--turbopack --turbo --webpack --no-lint --no-mangling -d --debug --profile",
        variables=_VARIABLES,
        environment={"NEXT_TELEMETRY_DISABLED": "1"},
        absent=r"Failed to fetch `[^`]+` from Google Fonts",
        settings="next.config.*",
    ),
    Runner("next lint", "-d= --dir= --file= --max-warnings= --quiet", variables=_VARIABLES),
)
