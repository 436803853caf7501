"""Gemini CLI's ``settings.json``, which may hold comments. Edits leave them where they are."""

from pathlib import Path
from typing import Any

from mesh.agents.json_edits import without_comments
from mesh.agents.json_paths import dig
from mesh.agents.settings_files import Json, SettingsFile, is_hook_groups
from scanner.dialogs.checkouts import Place

_NOT_EVENTS = ("enabled", "disabled", "notifications")


class CommentedFile(SettingsFile):
    tables = ("hooks", "mcpServers")

    def parse(self, text: str) -> Any:
        return SettingsFile.parse(self, without_comments(text))

    def has_sound_hooks(self, events: Json) -> bool:
        return all(is_hook_groups(events[name]) for name in events if name not in _NOT_EVENTS)


def is_sandboxed(folder: Path, place: Place) -> bool:
    """Say whether Gemini CLI's tool sandbox is on.

    With its other sandbox the whole client is confined, and our hooks with it.
    """
    paths = (Path(place.checkout, ".gemini/settings.json"), folder / "settings.json")
    all_settings = (CommentedFile(path).read_if_valid() for path in paths)
    return any(dig(settings, "security", "toolSandboxing") for settings in all_settings)
