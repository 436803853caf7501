"""Memory tiers: how use and outcomes move a note up or down, and what that does to its rank."""

COMMANDS = {"tiers": "cli:tiers"}
