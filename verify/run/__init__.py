"""Plan a run, make its copy, confine it, and read its results."""
