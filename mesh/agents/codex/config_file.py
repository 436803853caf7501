"""Codex's ``config.toml``, edited with its comments and layout kept."""

from collections.abc import MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mesh.agents.settings_files import Json, SettingsFile, left_alone


class ConfigFile(SettingsFile):
    def parse(self, text: str) -> Any:
        try:
            return tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise left_alone(f"{self.path}: this isn't TOML ({error})") from None

    def spell(self, settings: Json, old_text: str) -> str:
        document = tomlkit.parse(old_text)
        _make_equal(document, settings)
        return tomlkit.dumps(document)

    def has_sound_hooks(self, events: Json) -> bool:
        return isinstance(events.get("state", {}), dict)


def _make_equal(table: MutableMapping[str, Any], wanted: Json) -> None:
    for key in set(table) - set(wanted):
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), MutableMapping):
            _make_equal(table[key], value)
        elif table.get(key) != value:
            table[key] = value
