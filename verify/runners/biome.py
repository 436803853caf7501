"""Biome."""

from verify.runners.runner import Runner, lints_unless_formatting

RUNNERS = tuple(
    Runner(
        f"biome {subcommand}",
        checks=lints_unless_formatting,
        kind="lint",
        settings="biome.json biome.jsonc",
    )
    for subcommand in ("check", "ci", "lint", "format")
)
