"""Spell an approved draft as a new memory file, or merge it into an existing one."""

import json
import re
from collections.abc import Sequence
from datetime import date

from mesh.extensions.layers.beliefs import contradiction
from mesh.extensions.memory.drafts import Draft
from mesh.extensions.memory.memories import VARIANTS, Memory, overlap, spans
from mesh.extensions.memory.titles import tags_of, title_of
from recall.terms import terms_of
from scanner.text import frontmatter

Value = str | int | list[str]

_LEADS = {"en": ("Suggested", "Mandatory"), "ko": ("권장", "필수, 예외 없음")}
_SAME_LINE = 0.8
_LONGEST_ORIGIN = 600


def variants_of(draft: Draft) -> dict[str, str]:
    """Return a rule as a suggestion, as it stands, and as mandatory."""
    if draft.type != "rule":
        return {}
    light, strict = _LEADS["ko" if re.search("[가-힣]", draft.text) else "en"]
    return {
        "light": draft.light or f"{light}: {draft.text}",
        "balanced": draft.balanced or draft.text,
        "strict": draft.strict or f"{strict}: {draft.text}",
    }


def new_file(draft: Draft, name: str, scope: str, author: str, today: date) -> str:
    fields: dict[str, Value] = {
        "schema_version": 3,
        "id": name,
        "type": draft.type,
        "scope": scope,
        "tags": tags_of(draft.text),
        "author": author,
        "confidence": draft.confidence.lower() or "high",
        "authority": "reference" if draft.type == "knowledge" else "instruction",
        "lifecycle": "active",
        "revision": 1,
        **dict.fromkeys(("created", "updated", "valid_from", "last_confirmed"), str(today)),
        **_lists(draft),
        "level": draft.level,
    }
    header = "".join(_line(key, value) for key, value in fields.items() if value or key == "tags")
    parts = [f"---\n{header}---", f"# {title_of(draft.text)}", "## Content", _bullet(draft.text)]
    if variants := variants_of(draft):
        parts.append("## Rule Variants")
        parts += (f"### {key.title()}\n\n{_bullet(text)}" for key, text in variants.items())
    if draft.origin:
        parts += ["## Origin", _linked(draft.origin).lstrip("#`~ ")[:_LONGEST_ORIGIN]]
    return "\n\n".join(parts) + "\n"


def merged_file(draft: Draft, memory: Memory, replaced: Sequence[str], today: date) -> str:
    """Add the draft's line and drop the ``replaced`` ones. All else stays as it was."""
    wordings = {**dict.fromkeys(("content", *VARIANTS), draft.text), **variants_of(draft)}
    text = memory.page.text
    for heading, start, end in reversed(list(spans(text))):
        if heading in wordings:
            kept = _without(text[start:end].strip("\n").split("\n"), _lines(memory), replaced)
            section = "\n".join([*kept, _bullet(wordings[heading])])
            text = f"{text[:start]}\n\n{section}\n\n{text[end:]}"
    fields: dict[str, Value] = {"updated": str(today)}
    if memory.word("revision").isdecimal():
        fields |= {"revision": int(memory.word("revision")) + 1, "last_confirmed": str(today)}
    for key, items in _lists(draft).items():
        if items:
            fields[key] = list(dict.fromkeys([*memory.words(key), *items]))
    for key, value in fields.items():
        text = _with_field(text, key, value)
    return text.rstrip() + "\n"


def replaced_lines(draft: Draft, memory: Memory) -> list[str]:
    """Return the lines of ``memory`` that the draft rewords or contradicts."""
    terms = frozenset(terms_of(draft.text))
    return [
        line
        for line in _lines(memory)
        if overlap(terms, frozenset(terms_of(line))) >= _SAME_LINE
        or contradiction(line, draft.text)
    ]


def says_already(memory: Memory, draft: Draft) -> bool:
    lines = {line.casefold().rstrip(".") for line in _lines(memory)}
    return _linked(draft.text).casefold().rstrip(".") in lines


def with_note(text: str, note: str) -> str:
    return f"{text}\n## Human Note\n\n{_bullet(' '.join(note.split()))}\n" if note else text


def _lines(memory: Memory) -> list[str]:
    return [bare for line in memory.content.split("\n") if (bare := line.lstrip("-* ").rstrip())]


def _without(lines: list[str], content: list[str], replaced: Sequence[str]) -> list[str]:
    """Return ``lines`` without those that an update replaces.

    A variant words the content line for line, so a replaced line takes its wordings along.
    """
    if content and all(line in replaced for line in content):
        return []
    filled = [line for line in lines if line.lstrip("-* ").rstrip()]
    pairs = zip(filled, content, strict=True) if len(filled) == len(content) else ()
    gone = {line for line, meaning in pairs if meaning in replaced}
    return [line for line in lines if line not in gone and line.lstrip("-* ") not in replaced]


def _lists(draft: Draft) -> dict[str, list[str]]:
    return {key: list(getattr(draft, key)) for key in ("role", "depends_on", "triggers", "parent")}


def _with_field(text: str, key: str, value: Value) -> str:
    end = frontmatter.find(text).end
    header = re.sub(rf"(?im)^{key} *:.*\n(?:[ -].*\n)*", "", text[:end])
    return header + _line(key, value) + text[end:]


def _line(key: str, value: Value) -> str:
    spelled = f"[{', '.join(map(_scalar, value))}]" if isinstance(value, list) else _scalar(value)
    return f"{key}: {spelled}\n"


def _scalar(value: str | int) -> str:
    is_plain = re.fullmatch(r"\w[\w.@+-]*", str(value)) and str(value).lower() not in (
        *("true", "false", "null", "yes", "no", "on", "off"),
    )
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def _bullet(text: str) -> str:
    return f"- {_linked(text)}"


def _linked(text: str) -> str:
    """Turn bare URLs into links.

    The format allows no bare URL. One inside a code span is part of a command, and stays.
    """
    pattern = r"`[^`]*+`|\]\([^)\s]*+\)|<?(https?://([^\s<>()`]*[^\s<>()`.,;:!?]))>?"
    return re.sub(pattern, lambda url: f"[{url[2]}]({url[1]})" if url[1] else url[0], text)
