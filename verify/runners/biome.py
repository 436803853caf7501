"""Biome."""

from verify.runners import node
from verify.runners.runner import Runner

_FLAGS = (
    "--config-path= --diagnostic-level= --error-on-warnings --max-diagnostics= --reporter= "
    "--colors= --verbose --no-errors-on-unmatched --files-ignore-unknown= --only~ --skip~"
)

RUNNERS = tuple(
    Runner(
        f"biome {subcommand}",
        _FLAGS,
        kind="lint",
        variables=node.VARIABLES,
        settings="biome.json biome.jsonc",
    )
    for subcommand in ("check", "ci", "lint", "format")
)
