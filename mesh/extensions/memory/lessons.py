"""Gather what is worth remembering from recent chats, for ``save-session``. No model is asked."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mesh.agents import AGENTS
from mesh.agents.agent import Agent
from mesh.dialogs.caller import Caller
from mesh.extensions.memory.candidates import decided_texts
from mesh.extensions.memory.drafts import Draft, guess_type, parse
from mesh.workspace import Workspace

_LEAD = r"(?i)^(?:please )?(?:remember(?: that|:|,)|from now on,?|기억해 ?[줘둬]?[:,]|앞으로는?) "
_STANDING = r"(?i)^(?:please )?(?:always|never(?! mind)|we decided)\b|항상 |절대 |반드시 "
_BLANK = r"(?i)TEXT ?: *(?:\.\.\.|…)"
_LONGEST = 400


def lessons(workspace: Workspace, caller: Caller, chats: int, scope: str) -> list[Draft]:
    """Return what the latest ``chats`` hold, less what the person has decided on already."""
    place = caller.known_dialog(workspace) or caller.place
    own = caller.session.id if caller.session else None
    known = {
        chat: agent
        for agent in AGENTS.values()
        for chat in agent.chats(workspace.home, place.checkout)
    }
    latest = sorted(known, key=lambda chat: (chat.stem != own, -chat.stat().st_mtime))[:chats]
    found = (draft for chat in latest for draft in _drafts_in(chat, known[chat]))
    decided = decided_texts(workspace, place.project, scope)
    return [draft for draft in found if draft.text.casefold() not in decided]


def _drafts_in(chat: Path, agent: Agent) -> Iterator[Draft]:
    """Yield candidates spelled out by either side, and the person's standing instructions."""
    for is_persons, text in agent.messages(chat):
        spelled = (line for line in text.split("\n") if re.search(r"(?i)\| ?TEXT ?:", line))
        # An agent repeats the syntax that a briefing showed it.
        spelled = (line for line in spelled if not re.search(_BLANK, line))
        yield from parse("\n".join(spelled), plain=False)
        if is_persons:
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
