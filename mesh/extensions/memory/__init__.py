"""Approved memory: agents propose, the person approves, and the store is in Engram's format."""

COMMANDS = {"Rules and memory": {"memory": "cli:app"}}
