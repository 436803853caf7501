"""From worktrees to main: trial merges, landing, and what has landed."""
