"""The plan audit: which tasks of a plan are done, owed by another dialog, or decided against."""
