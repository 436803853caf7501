"""Read a shell command: what it checks, and whether it may run."""
