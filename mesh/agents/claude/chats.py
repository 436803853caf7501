"""Read Claude Code's transcripts."""

import json
from collections.abc import Iterator
from pathlib import Path

from mesh.agents.json_paths import dig

_ASIDES = ("isMeta", "isSidechain", "isCompactSummary")


def messages(chat: Path) -> Iterator[tuple[bool, str]]:
    """Tool results, summaries and notifications are stored as the user's, and are left out."""
    with chat.open("rb") as lines:
        for line in lines:
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            if any(dig(entry, key) for key in _ASIDES):
                continue
            content = dig(entry, "message", "content")
            for block in content if isinstance(content, list) else [{"text": content}]:
                text = dig(block, "text")
                if isinstance(text, str) and not text.lstrip().startswith("<"):
                    yield dig(entry, "type") == "user", text
