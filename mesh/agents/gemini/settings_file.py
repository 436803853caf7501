"""Gemini CLI's ``settings.json``, which may hold comments. Edits leave them where they are."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mesh.agents.json_paths import dig
from mesh.agents.settings_files import Json, SettingsFile, is_hook_groups
from scanner.dialogs.checkouts import Place

_STRING_OR_COMMENT = r'(?s)("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/'
_NOT_EVENTS = ("enabled", "disabled", "notifications")


class CommentedFile(SettingsFile):
    def parse(self, text: str) -> Any:
        return SettingsFile.parse(self, _without_comments(text))

    def spell(self, settings: Json, old_text: str) -> str:
        start = _without_comments(old_text).find("{")
        if start < 0:
            return old_text + SettingsFile.spell(self, settings, old_text)
        return _made_equal(old_text, start, settings, depth=1)

    def has_sound_hooks(self, events: Json) -> bool:
        return all(is_hook_groups(events[name]) for name in events if name not in _NOT_EVENTS)


def is_sandboxed(folder: Path, place: Place) -> bool:
    """With its other sandbox the whole client is confined, and our hooks with it."""
    paths = (Path(place.checkout, ".gemini/settings.json"), folder / "settings.json")
    all_settings = (CommentedFile(path).read_if_valid() for path in paths)
    return any(dig(settings, "security", "toolSandboxing") for settings in all_settings)


@dataclass(frozen=True, slots=True)
class _Member:
    value: object
    start: int
    value_start: int
    end: int


def _without_comments(text: str) -> str:
    """Blank them, so that all else stays at its place."""
    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _members(text: str, start: int) -> Iterator[tuple[str, _Member]]:
    """Yield the members of the object that opens at ``start``."""
    plain, decoder, at = _without_comments(text), json.JSONDecoder(), start + 1
    while plain[at := _skip(plain, at)] != "}":
        key, key_end = decoder.raw_decode(plain, at)
        value_start = _skip(plain, key_end)
        value, end = decoder.raw_decode(plain, value_start)
        yield key, _Member(value, at, value_start, end)
        at = end


def _skip(plain: str, at: int) -> int:
    return len(plain) - len(plain[at:].lstrip(" \t\r\n,:"))


def _made_equal(text: str, start: int, wanted: Json, depth: int) -> str:
    """Edit the object that opens at ``start``, one member at a time."""
    for key in dict.fromkeys((*dict(_members(text, start)), *wanted)):
        members = dict(_members(text, start))
        old = members.get(key)
        if old is None:
            line = f"\n{'  ' * depth}{json.dumps(key)}: {_spelled(wanted[key], depth)}"
            at = max(member.end for member in members.values()) if members else start + 1
            text = text[:at] + (f",{line}" if members else line) + text[at:]
        elif key not in wanted:
            text = _without(text, start, old)
        elif isinstance(old.value, dict) and isinstance(wanted[key], dict):
            text = _made_equal(text, old.value_start, wanted[key], depth + 1)
        elif old.value != wanted[key]:
            text = text[: old.value_start] + _spelled(wanted[key], depth) + text[old.end :]
    return text


def _without(text: str, start: int, member: _Member) -> str:
    """Take the member out, with the comma before it, or else the one after it."""
    plain = _without_comments(text)
    before, after = plain[: member.start].rstrip(), plain[member.end :].lstrip()
    head, tail = text[: member.start], text[member.end :]
    if len(before) > start + 1:
        head = head[: len(before) - 1] + head[len(before) :]
    elif after.startswith(","):
        comma = len(tail) - len(after)
        tail = tail[:comma] + tail[comma + 1 :]
    # The line's end must stay if it ends a comment.
    return (head.rstrip() if tail.startswith(("\n", "\r")) else head) + tail


def _spelled(value: object, depth: int) -> str:
    return textwrap.indent(json.dumps(value, indent=2, ensure_ascii=False), "  " * depth).lstrip()
