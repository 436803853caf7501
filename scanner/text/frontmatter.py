"""Read YAML frontmatter the way people write it, keeping every value a string."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from scanner.problems import Unreadable
from scanner.settings import Limits
from scanner.text.fields import Fields

_PROSE_KEYS = frozenset({"deliverable", "description", "name", "reason", "text", "title"})
_PAIR = re.compile(r"( *(?:- +)?[\w.-]+ *: +)(\S.*)")
_TEXT_THAT_LOOKS_LIKE_YAML = re.compile(
    r"""[^\["'{].*: |[^\["'{].*:$|[`@%]|\*.*[* ]|\[[^\[\]]*\].|".*".|'.*'."""
)
_MOST_REPAIRS = 50


@dataclass(frozen=True, slots=True)
class Bounds:
    """Where the frontmatter lies in a text, as offsets. All are 0 if there is none."""

    start: int = 0
    end: int = 0
    body_start: int = 0


def find(text: str) -> Bounds:
    start = _after_opening(text)
    closing = YAMLHandler.FM_BOUNDARY.search(text, start) if start else None
    if closing is None or _is_letterhead(text[start : closing.start()]):
        return Bounds()
    return Bounds(start, closing.start(), closing.end())


def lines_before_body(text: str) -> int:
    end = find(text).end
    return text.count("\n", 0, end) + 1 if end else 0


def split(text: str, limits: Limits) -> tuple[str, int, int]:
    """Return the frontmatter, the line it starts on and the offset of the body."""
    start = _after_opening(text)
    opening_line = text.count("\n", 0, start)
    is_unclosed = start and not YAMLHandler.FM_BOUNDARY.search(text, start)
    if is_unclosed and re.match(r"\s*[\w-]+ *:", text[start : start + 200]):
        raise Unreadable(opening_line, "the frontmatter has no closing `---` line. Add one.")
    bounds = find(text)
    header = text[bounds.start : bounds.end]
    if len(header.encode()) > limits.frontmatter_bytes:
        limit = f"{limits.frontmatter_bytes:,} bytes (limits.frontmatter_bytes)"
        raise Unreadable(opening_line, f"the frontmatter is over {limit}. Move text to the body.")
    return header, opening_line + 1, bounds.body_start


def _after_opening(text: str) -> int:
    start = len(text) - len(text.lstrip("\ufeff").lstrip())
    if not YAMLHandler.FM_BOUNDARY.match(text[start : start + 200]):
        return 0
    return text.find("\n", start) + 1 or len(text)


def _is_letterhead(block: str) -> bool:
    """Whether this is prose between two rules: it has no key like ours, and isn't all keys."""
    if re.search(r"""(?m)^[ \t{"'-]*+[a-z_][\w-]*+["' ]*+:(?!//)""", block):
        return False
    return re.search(r"(?m)^(?![\s#-]|[\w -]++:|$)", block) is not None


def load(source: str, limits: Limits, first_line: int = 1) -> Fields:
    """Parse a YAML mapping. Keys are lower-cased, with ``-`` and spaces as ``_``."""
    has_tabs = "\t" in source and re.search(r"(?m)^ *\t", source)
    advice = "Indent with spaces, not tabs." if has_tabs else "Fix that line."
    if "\t" in source or "\xa0" in source:
        source = re.sub(r"(?m)^[ \t\xa0]+(?:-\xa0)?|:\xa0", _plain_spaces, source)
    lines = source.split("\n")
    for _ in range(_MOST_REPAIRS):
        try:
            return _Builder(lines, first_line, limits.frontmatter_depth).document()
        except yaml.MarkedYAMLError as error:
            if "nesting depth" in str(error):
                raise Unreadable(first_line, _too_deep(limits.frontmatter_depth)) from None
            marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
            if not any(_quote_value(lines, number) for number in marks):
                # The parser notices an unclosed quote or bracket only at the end of the text.
                at_end = marks[0] >= len(lines) - 1
                line = first_line + (marks[-1] if at_end else marks[0])
                raise Unreadable(line, f"broken YAML: {error.problem}. {advice}") from None
        except yaml.YAMLError:
            raise Unreadable(first_line, "the YAML holds a control character. Remove it.") from None
    raise Unreadable(first_line, "too many values hold `: ` without quotes. Quote them.")


def _too_deep(levels: int) -> str:
    return f"the YAML is nested deeper than {levels} levels (limits.frontmatter_depth). Flatten it."


def _plain_spaces(match: re.Match[str]) -> str:
    return match[0].replace("\xa0", " ").expandtabs(4)


def _quote_value(lines: list[str], number: int) -> bool:
    """Fix ``description: fix: login``, which is not YAML but is what people write."""
    pair = _PAIR.fullmatch(lines[number].rstrip()) if number < len(lines) else None
    if not pair or not _TEXT_THAT_LOOKS_LIKE_YAML.match(pair[2]):
        return False
    if re.fullmatch(r'"(?:[^"\\]|\\["\\t])*+"', pair[2]):
        return False
    lines[number] = pair[1] + json.dumps(pair[2], ensure_ascii=False)
    return True


class _Builder:
    """Builds values from the parser's events, which is where lines, aliases and depth show."""

    def __init__(self, lines: list[str], first_line: int, most_depth: int) -> None:
        self._lines = lines
        self._first_line = first_line
        self._most_depth = most_depth
        self._events: Iterator[Any] = yaml.parse("\n".join(lines), Loader=yaml.CBaseLoader)

    def document(self) -> Fields:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return Fields(self._first_line)
        value = self._value(next(self._events), 1)
        for _ in self._events:
            pass
        if not isinstance(value, Fields):
            raise Unreadable(self._first_line, "expected `key: value` lines. Write them so.")
        return value

    def _value(self, event: Any, depth: int, key: str = "") -> Any:
        if isinstance(event, yaml.AliasEvent):
            raise self._refuse(event, f"the alias *{event.anchor} isn't read. Write out its value.")
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._refuse(event, f"the tag {event.tag} isn't read. Quote the value.")
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, key)
        if depth > self._most_depth:
            raise self._refuse(event, _too_deep(self._most_depth))
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        return self._mapping(event, depth)

    def _mapping(self, start: Any, depth: int) -> Fields:
        fields = Fields(self._line(start))
        for event in self._until(yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refuse(event, "a key must be plain text. Quote the value.")
            key = event.value.strip().lower().replace("-", "_").replace(" ", "_")
            value = self._value(next(self._events), depth + 1, key)
            if fields.setdefault(key, value) != value:
                raise self._refuse(event, f"the key `{key}` is there twice. Keep one.")
            fields.lines[key] = self._line(event)
        return fields

    def _scalar(self, event: Any, key: str) -> str:
        value: str = event.value
        if event.style:
            return value.strip()
        if key in _PROSE_KEYS and event.end_mark.line < len(self._lines):
            # To YAML, `merge PR #88` ends in a comment. A real comment has a space after `#`.
            rest = self._lines[event.end_mark.line][event.end_mark.column :]
            if re.match(r" +#\S", rest):
                value += re.split(r" # ", rest, maxsplit=1)[0]
        return "" if value in ("null", "Null", "NULL", "~") else value.strip()

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _line(self, event: Any) -> int:
        return int(self._first_line + event.start_mark.line)

    def _refuse(self, event: Any, message: str) -> Unreadable:
        return Unreadable(self._line(event), message)
