"""Governed memory: approval before a write, four layers, and a gate at session start."""
