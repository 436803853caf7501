"""Read Claude Code's transcripts."""

import contextlib
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mesh.agents.claude.memory_folders import memory_folder
from mesh.agents.json_paths import dig, text_at
from scanner.dialogs.checkouts import locate

_ASIDES = ("isMeta", "isSidechain", "isCompactSummary")
_BRIEFING = r"(?s)<dialog-mesh>.*?(?:</dialog-mesh>|\Z)"
_FIRST_LINES = 50
_TAIL_BYTES = 200_000


def chats_of(config: Path, checkout: str) -> Iterator[Path]:
    """Yield a checkout's transcripts.

    A transcript is filed under the folder that its session began in, even a subfolder.
    """
    own = memory_folder(config, checkout).parent
    yield from own.glob("*.jsonl")
    # The folder's name is lossy: `shop-api` looks like `shop/api`.
    for chat in own.parent.glob(f"{own.name}-*/*.jsonl"):
        folder = _first_folder(chat)
        if folder and locate(Path(folder)).checkout == checkout:
            yield chat


def _first_folder(chat: Path) -> str:
    with chat.open("rb") as lines:
        for line in islice(lines, _FIRST_LINES):
            with contextlib.suppress(ValueError):
                if folder := text_at(json.loads(line), "cwd"):
                    return folder
    return ""


def messages(chat: Path) -> Iterator[tuple[bool, str]]:
    """Yield each message of a chat, and whether the user wrote it.

    Tool results, summaries and notifications are stored as the user's, and are left out.
    """
    with chat.open("rb") as lines:
        for line in lines:
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            is_speech = dig(entry, "type") in ("user", "assistant")
            if not is_speech or any(dig(entry, key) for key in _ASIDES):
                continue
            content = dig(entry, "message", "content")
            for block in content if isinstance(content, list) else [{"text": content}]:
                text = dig(block, "text")
                if isinstance(text, str) and not text.lstrip().startswith("<"):
                    yield dig(entry, "type") == "user", re.sub(_BRIEFING, "", text)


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
