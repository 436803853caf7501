"""Change a JSON text in place, so that its comments and layout stay as they are.

Taking out an item is the exact reverse of adding it.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

_STRING_OR_COMMENT = r'(?s)("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/'


@dataclass(frozen=True, slots=True)
class _Item:
    """A member of an object, or an element of an array."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Blank the comments, so that all else stays at its place."""
    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or re.sub(".", " ", found[0]), text)


def comments_in(text: str) -> list[str]:
    return [found[0] for found in re.finditer(_STRING_OR_COMMENT, text) if not found[1]]


def edited(text: str, wanted: dict[str, Any]) -> str:
    """Return ``text``, which holds an object or nothing, changed to say ``wanted``."""
    if not without_comments(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    return _edit_object(text, without_comments(text).index("{"), wanted)


def _edit_object(text: str, start: int, wanted: dict[str, Any]) -> str:
    # Going backwards leaves the earlier items at their places. Of two equal keys the last counts.
    seen = set()
    for item in reversed(_items(text, start)):
        if item.key not in wanted:
            text = _remove(text, start, item)
        elif item.key not in seen:
            text = _edit_value(text, item, wanted[item.key])
        seen.add(item.key)
    for key, value in wanted.items():
        if key not in seen:
            text = _append(text, start, f"{json.dumps(key)}: ", value)
    return text


def _edit_array(text: str, start: int, wanted: list[Any]) -> str:
    items = _items(text, start)
    if len(items) == len(wanted):
        for item, value in reversed(list(zip(items, wanted, strict=True))):
            text = _edit_value(text, item, value)
        return text
    missing, unwanted = list(wanted), []
    for item in items:
        if missing and item.value == missing[0]:
            missing.pop(0)
        else:
            unwanted.append(item)
    for item in reversed(unwanted):
        text = _remove(text, start, item)
    for value in missing:
        text = _append(text, start, "", value)
    return text


def _edit_value(text: str, item: _Item, wanted: Any) -> str:
    if item.value == wanted:
        return text
    if isinstance(item.value, dict) and isinstance(wanted, dict):
        return _edit_object(text, item.value_start, wanted)
    if isinstance(item.value, list) and isinstance(wanted, list):
        return _edit_array(text, item.value_start, wanted)
    spelled = _spelled(wanted, _indentation_at(text, item.start), _step_of(text))
    return text[: item.value_start] + spelled + text[item.end :]


def _append(text: str, start: int, label: str, value: Any) -> str:
    """Add an item to the end of the container at ``start``.

    The comma goes right behind the last item, and the new one behind that item's comment.
    """
    plain, items = without_comments(text), _items(text, start)
    end = items[-1].end if items else start + 1
    close = _skip(plain, end)
    at = len(text[:close].rstrip())
    outer, step = _indentation_at(text, start), _step_of(text)
    new = f"\n{outer}{step}{label}{_spelled(value, outer + step, step)}"
    if items:
        return f"{text[:end]},{text[end:at]}{new}{text[at:]}"
    if at == close:
        new += f"\n{outer}"
    return text[:at] + new + text[at:]


def _remove(text: str, start: int, item: _Item) -> str:
    """Take the item out, with the comma before it, or else the one after it."""
    plain = without_comments(text)
    before, after = plain[: item.start].rstrip(), plain[item.end :].lstrip()
    head, tail = text[: item.start], text[item.end :]
    if before.endswith(","):
        head = head[: len(before) - 1] + head[len(before) :]
    elif after.startswith(","):
        comma = len(tail) - len(after)
        tail = tail[:comma] + tail[comma + 1 :]
    elif len(head.rstrip()) == start + 1 and tail.lstrip().startswith(("}", "]")):
        return head.rstrip() + tail.lstrip()
    # The line's end must stay if it ends a comment.
    is_after_comment = len(head.rstrip()) > len(without_comments(head).rstrip())
    if is_after_comment and not tail.startswith(("\n", "\r")):
        return head + tail
    return head.rstrip() + tail


def _items(text: str, start: int) -> list[_Item]:
    """Return the items of the object or array that opens at ``start``."""
    plain, decoder, items = without_comments(text), json.JSONDecoder(), []
    at = _skip(plain, start + 1)
    while plain[at] not in "}]":
        key, value_start = None, at
        if plain[start] == "{":
            key, key_end = decoder.raw_decode(plain, at)
            value_start = _skip(plain, key_end)
        value, end = decoder.raw_decode(plain, value_start)
        items.append(_Item(key, value, at, value_start, end))
        at = _skip(plain, end)
    return items


def _skip(plain: str, at: int) -> int:
    while plain[at] in " \t\r\n,:":
        at += 1
    return at


def _indentation_at(text: str, at: int) -> str:
    line = text[:at].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step_of(text: str) -> str:
    """Return what the file indents by."""
    first = re.search(r'(?m)^([ \t]+)"', text)
    return first[1] if first else "  "


def _spelled(value: Any, indentation: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indentation}")
