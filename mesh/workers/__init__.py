"""Workers: the user's own clients, run headless in worktrees that we make and remove."""
