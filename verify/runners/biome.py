"""Biome."""

from verify.runners.runner import Runner

RUNNERS = tuple(
    Runner(f"biome {subcommand}", kind="lint", settings="biome.json biome.jsonc")
    for subcommand in ("check", "ci", "lint", "format")
)
