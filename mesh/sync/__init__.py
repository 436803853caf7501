"""Exchange contracts, messages and chosen notes with other hosts, over a Git remote.

Each host pushes one branch: its `RECORDS`, and beside them the notes that it shares.
"""

RECORDS = "records.jsonl"
VERSION = 1
NOTES = "notes"
"""In a dialog's folder: what the person chose to share."""
MAIL = "mail"
"""In a dialog's folder: the notes of its messages."""
