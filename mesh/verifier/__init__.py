"""Queue verification runs, check trust, and record the results."""
