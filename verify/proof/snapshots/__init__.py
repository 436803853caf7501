"""Keep, compare and merge working trees with Git, without writing to the user's repository."""
