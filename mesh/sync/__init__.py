"""Exchange contracts, messages and chosen notes with other hosts, over a Git remote.

Each host pushes one branch: its `RECORDS`, and beside them the notes that it shares.
"""

from typing import Any

Shared = dict[str, Any]
"""One line of `RECORDS`. It is a format of its own, with nothing in it that is local to a host."""

RECORDS = "records.jsonl"
VERSION = 1
NOTES = "notes"
"""In a dialog's folder: what the person chose to share."""
MAIL = "mail"
"""In a dialog's folder: the notes of its messages."""
