"""Our folders, logs, sockets and processes."""
