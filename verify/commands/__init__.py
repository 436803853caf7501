"""Read a shell command: what it starts, what it checks, and which tests it selects."""
