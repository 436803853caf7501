"""Read Claude Code's transcripts."""

import json
from collections.abc import Iterator
from pathlib import Path

from mesh.agents.json_paths import dig

_ASIDES = ("isMeta", "isSidechain", "isCompactSummary")
_TAIL_BYTES = 200_000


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


def last_words(chat: Path) -> str:
    """Return what the agent last wrote, if it has written anything since it was prompted."""
    try:
        with chat.open("rb") as file:
            file.seek(max(chat.stat().st_size - _TAIL_BYTES, 0))
            lines = file.read().splitlines()
    except OSError:
        return ""
    for line in reversed(lines):
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        content = dig(entry, "message", "content")
        if dig(entry, "type") == "user" and isinstance(content, str):
            break
        blocks = content if dig(entry, "type") == "assistant" and isinstance(content, list) else []
        if texts := [text for block in blocks if isinstance(text := dig(block, "text"), str)]:
            return "\n".join(texts)
    return ""
