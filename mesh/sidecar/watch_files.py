"""The names under which the watcher is found in ``run/``."""

SOCKET = "watch.sock"
POLLING = "polling"
"""A file in ``run/`` that says why, while the watcher has to poll."""
