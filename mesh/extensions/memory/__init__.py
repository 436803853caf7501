"""Approved memory: agents propose, the person approves, and the store is in Engram's format."""

COMMANDS = {"memory": "cli:app"}
