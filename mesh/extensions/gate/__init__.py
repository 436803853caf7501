"""The session gate: load a MICA package, test it, and say whether work may start."""

COMMANDS = {"gate": "cli:gate", "run": "run:run"}
