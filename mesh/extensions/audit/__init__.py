"""The plan audit, over a dialog's files, notes and contracts."""

COMMANDS = {"Look closer": {"audit": "cli:audit"}}
