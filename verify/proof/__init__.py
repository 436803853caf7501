"""Tell by runs whether work was done: the old tests still pass, and the new code mattered."""
