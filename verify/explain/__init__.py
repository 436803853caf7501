"""Find out by further trials why a check failed, and whether a pass means anything."""
