"""Drift alerts: raised by hooks, kept in the journal, answered by command or in prose."""

COMMANDS = {"drift": "cli:app"}
