"""Codex's ``config.toml``, edited with its comments and layout kept.

Whole tables are cut out and appended as text. tomlkit's own edits take the comment above the next
table along, and can put a new table above keys that then become its own.
"""

import contextlib
import re
import tomllib
from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mesh.agents.json_paths import dig
from mesh.agents.settings_files import Json, SettingsFile, left_alone

# A header with the blank line above it, and all up to the last key below it.
_TABLE = (
    r"(?m)(?:^\n)?^[ \t]*(\[[^\[\n].*\n?)"
    r"(?:(?:[ \t]*(?:#.*)?\n)*+[ \t]*[^\[\s#].*\n?)*"
)


class ConfigFile(SettingsFile):
    tables = ("hooks", "mcp_servers")

    def parse(self, text: str) -> Any:
        try:
            return tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise left_alone(f"{self.path}: this isn't TOML ({error})") from None

    def spellings(self, settings: Json, old_text: str) -> Iterator[str]:
        kept = _without_other_tables(old_text, settings)
        for text, edit in ((kept, _appended), (kept, _edited), (old_text, _edited)):
            with contextlib.suppress(TOMLKitError, ValueError):
                yield edit(text, settings)

    def comments(self, text: str) -> list[str]:
        return re.findall(r"#[^\r\n]*", text)

    def has_sound_hooks(self, events: Json) -> bool:
        return isinstance(events.get("state", {}), dict)


def _without_other_tables(text: str, wanted: Json) -> str:
    return re.sub(_TABLE, lambda table: table[0] if _is_wanted(table[1], wanted) else "", text)


def _is_wanted(header: str, wanted: Any) -> bool:
    try:
        table = tomllib.loads(header)
    except tomllib.TOMLDecodeError:
        return True
    if table.keys().isdisjoint(ConfigFile.tables):
        return True
    while table and isinstance(wanted, dict):
        ((name, table),) = table.items()
        wanted = dig(wanted, name)
    return wanted is not None


def _appended(text: str, wanted: Json) -> str:
    new = tomlkit.dumps(_missing(tomlkit.parse(text).unwrap(), wanted))
    if not (text and new):
        return text + new
    return text.removesuffix("\n") + f"\n\n{new}"


def _missing(table: Json, wanted: Json) -> Json:
    missing = {}
    for key, value in wanted.items():
        if key not in table:
            missing[key] = value
        elif isinstance(value, dict) and isinstance(table[key], dict) and table[key] != value:
            missing[key] = _missing(table[key], value)
    return missing


def _edited(text: str, wanted: Json) -> str:
    document = tomlkit.parse(text)
    _make_equal(document, wanted)
    return tomlkit.dumps(document)


def _make_equal(table: MutableMapping[str, Any], wanted: Json) -> None:
    for key in set(table) - set(wanted):
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), MutableMapping):
            _make_equal(table[key], value)
        elif table.get(key) != value:
            table[key] = value
