"""Gather what is worth remembering from recent chats, for ``save-session``. No model is asked."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.governance.governed_files import dig
from mesh.governance.memory.candidates import decided_texts
from mesh.governance.memory.drafts import Draft, guess_type, parse
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import memory_folder

_LEAD = r"(?i)^(?:please )?(?:remember(?: that|:|,)|from now on,?|기억해 ?[줘둬]?[:,]|앞으로는?) "
_STANDING = r"(?i)^(?:please )?(?:always|never(?! mind)|we decided)\b|항상 |절대 |반드시 "
_LONGEST = 400


def lessons(workspace: Workspace, caller: Caller, chats: int, scope: str) -> list[Draft]:
    """Return what the latest ``chats`` hold, less what the person has decided on already."""
    place = caller.known_dialog(workspace) or caller.place
    folder = memory_folder(workspace.home.claude, place.checkout).parent
    own = caller.session.id if caller.session else None
    files = sorted(folder.glob("*.jsonl"), key=lambda f: (f.stem != own, -f.stat().st_mtime))
    found = (draft for chat in files[:chats] for draft in _drafts_in(chat))
    decided = decided_texts(workspace, place.project, scope)
    return [draft for draft in found if draft.text.casefold() not in decided]


def _drafts_in(chat: Path) -> Iterator[Draft]:
    """Yield candidates spelled out by either side, and the person's standing instructions."""
    for speaker, text in _messages(chat):
        spelled = (line for line in text.split("\n") if re.search(r"(?i)\| ?TEXT ?:", line))
        yield from parse("\n".join(spelled), plain=False)
        if speaker == "user":
            origin = f"The user said so in the chat {chat.stem[:8]}."
            yield from (replace(draft, origin=origin) for draft in _instructions(text))


def _instructions(prompt: str) -> Iterator[Draft]:
    for sentence in map(str.strip, re.split(r"\n|(?<=[.!?]) ", prompt)):
        if len(sentence) > _LONGEST or sentence.endswith("?") or "|" in sentence:
            continue
        text = re.sub(_LEAD, "", sentence)
        if text and (text != sentence or re.search(_STANDING, sentence)):
            is_order = sentence.lower().startswith(("from now on", "앞으로"))
            yield Draft("rule" if is_order else guess_type(text), text[0].upper() + text[1:])


def _messages(chat: Path) -> Iterator[tuple[str, str]]:
    """Tool results, summaries and notifications are stored as the user's, and are not."""
    with chat.open("rb") as lines:
        for line in lines:
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            content, speaker = dig(entry, "message", "content"), dig(entry, "type")
            is_aside = any(dig(entry, key) for key in ("isMeta", "isSidechain", "isCompactSummary"))
            blocks = content if isinstance(content, list) else [{"text": content}]
            for text in (dig(block, "text") for block in blocks if not is_aside):
                if isinstance(text, str) and not text.lstrip().startswith("<"):
                    yield speaker, text
