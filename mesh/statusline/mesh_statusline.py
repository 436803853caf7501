"""Print the line that the session's sidecar has published.

The client runs this every few seconds under ``python -I -S``, so it imports almost nothing.
"""

import os
import sys


def published(home: str) -> str | None:
    """Return the calling session's line, unless no sidecar is keeping it up to date."""
    run = f"{home}/run"
    try:
        client = os.environ.get("CLAUDE_PID") or _client_named_on_stdin(run)
        with open(f"{run}/status-{client}", encoding="utf-8") as file:
            sidecar, _, line = file.read().partition("\n")
        os.kill(int(sidecar), 0)
    except (OSError, ValueError):
        return None
    return line


def _client_named_on_stdin(run: str) -> str | None:
    if sys.stdin.isatty():
        return None
    # Importing json would double the cost of this script.
    session = sys.stdin.buffer.read().partition(b'"session_id"')[2].split(b'"')[1:2]
    for name in os.listdir(run) if session else ():
        if name.startswith("session-"):
            with open(f"{run}/{name}", "rb") as file:
                if b'"id": "%b"' % session[0] in file.read():
                    return name.removeprefix("session-").removesuffix(".json")
    return None


if __name__ == "__main__" and (text := published(sys.argv[1])):
    sys.stdout.buffer.write(f"{text}\n".encode())
