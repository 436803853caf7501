"""One line for the status line: the sidecar publishes it, and a tiny script prints it."""
