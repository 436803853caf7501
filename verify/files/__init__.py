"""A tree's files: its identity, the role of each file, and what Git ignores."""
