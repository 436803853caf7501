"""The plan audit, over a dialog's files, notes and contracts."""

COMMANDS = {"audit": "cli:audit"}
