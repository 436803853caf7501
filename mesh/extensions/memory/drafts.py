"""Read Engram's candidate syntax: ``TYPE: rule | TEXT: Pin every dependency.``"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scanner.text.fields import as_list

TYPES = {
    **dict.fromkeys(("rule", "rules", "규칙"), "rule"),
    **dict.fromkeys(("skill", "skills", "workflow", "workflows", "스킬"), "skill"),
    **dict.fromkeys(("knowledge", "지식"), "knowledge"),
}
_SYNONYMS = {"kind": "type", "context": "origin", "why": "origin", "roles": "role"}
_LISTS = ("triggers", "role", "depends_on", "parent")
_WORDS = ("origin", "level", "update", "confidence", "light", "balanced", "strict")
_FIELDS = ("type", "text", *_LISTS, *_WORDS)
_FIELD = re.compile(r"\*{0,2}([^\W\d][\w -]{0,11}?)\*{0,2} {0,3}[:：]\*{0,2}")
_COLOUR = r"\x1b\[[\d;]*m"
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")


@dataclass(frozen=True, slots=True)
class Draft:
    type: str
    """One of rule, skill and knowledge, unless the writer named something else."""
    text: str
    origin: str = ""
    triggers: tuple[str, ...] = ()
    role: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    level: str = ""
    update: str = ""
    confidence: str = ""
    light: str = ""
    balanced: str = ""
    strict: str = ""


def parse(text: str, *, plain: bool = True) -> list[Draft]:
    """Return each draft once. With ``plain``, text without any field is one draft a line."""
    lines = [_unmarked(line) for line in unicodedata.normalize("NFC", text).splitlines()]
    groups = list(_groups(lines))
    if plain and not groups:
        groups = [{"text": line} for line in lines if line and not line.startswith(("#", "```"))]
    return distinct(map(_draft, groups))


def distinct(drafts: Iterable[Draft]) -> list[Draft]:
    first: dict[tuple[str, str], Draft] = {}
    for draft in drafts:
        first.setdefault((draft.type, draft.text.casefold()), draft)
    return list(first.values())


def guess_type(text: str) -> str:
    rule = (
        r"\b(?:always|never|must|should|don't|do not|avoid|prefer)\b|항상|절대|반드시|금지|하지 마"
    )
    if re.search(rule, text, re.I):
        return "rule"
    skill = r"\b(?:steps?|then|workflow|procedure|how to)\b|절차|순서|한 다음"
    return "skill" if re.search(skill, text, re.I) else "knowledge"


def _unmarked(line: str) -> str:
    line = " ".join(re.sub(_COLOUR, "", line).lstrip("\ufeff").split())
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    return line[1:-1] if line.count("`") == 2 and line[0] == line[-1] == "`" else line


def _groups(lines: list[str]) -> Iterator[dict[str, str]]:
    """Group lines of fields into candidates.

    A candidate ends where one of its fields comes a second time.
    """
    group: dict[str, str] = {}
    is_open = False
    for line in lines:
        fields = _fields(line)
        if not fields and is_open and line and not line.startswith("```"):
            group["text"] += f" {line}"
            continue
        if not fields and (text := re.search(r"(?i)\| ?TEXT ?:(.*)", line)):
            # Better refused for its type than dropped as chatter.
            fields = {"type": line[: text.start()].strip(), "text": text[1].strip()}
        starts_anew = "type" in fields and "text" in fields
        if group and (starts_anew or fields.keys() & group.keys()):
            yield group
            group = {}
        group |= fields
        # Only a field on a line of its own can have been wrapped.
        is_open = fields.keys() == {"text"}
    if group:
        yield group


def _fields(line: str) -> dict[str, str]:
    """Split a line into its fields.

    A ``|`` separates only before a field's name, so a shell pipe stays in the text.
    """
    parts: dict[str, list[str]] = {}
    current: list[str] | None = None
    for part in line.strip("|").split("|"):
        match = _FIELD.match(part.lstrip())
        name = re.sub("[ -]", "_", match[1].lower()) if match else ""
        name, value = _SYNONYMS.get(name, name), part.lstrip()[match.end() if match else 0 :]
        if name in TYPES and current is None:
            parts["type"] = [name]
            current = parts["text"] = [value]
        elif name in _FIELDS and name not in parts:
            current = parts[name] = [value]
        elif current is None:
            return {}
        else:
            current.append(part)
    return {name: "|".join(pieces).strip() for name, pieces in parts.items()}


def _draft(fields: dict[str, str]) -> Draft:
    text, named = fields.get("text", ""), fields.get("type", "").lower()
    values = {name: fields.get(name, "") for name in _WORDS}
    lists = {name: tuple(as_list(fields.get(name, "").strip("[]"))) for name in _LISTS}
    kind = TYPES.get(named, named) or guess_type(text)
    return Draft(kind, text, **values, **lists)  # type: ignore[arg-type]
