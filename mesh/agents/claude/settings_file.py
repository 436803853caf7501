"""The files in which Claude Code looks for settings."""

from pathlib import Path

from mesh.agents.claude.memory_folders import MANAGED_FOLDER, config_folder
from mesh.agents.settings_files import SettingsFile
from mesh.runtime.home import Home
from scanner.dialogs.checkouts import Place


def user_settings(home: Home) -> SettingsFile:
    return SettingsFile(config_folder(home) / "settings.json")


def project_settings(place: Place) -> list[SettingsFile]:
    """Return a project's settings files. The later ones win."""
    paths = (
        Path(place.checkout, ".claude/settings.json"),
        Path(place.project, ".claude/settings.local.json"),
        Path(place.checkout, ".claude/settings.local.json"),
    )
    return [SettingsFile(path) for path in dict.fromkeys(paths)]


def managed_settings() -> list[SettingsFile]:
    folder = Path(MANAGED_FOLDER)
    paths = (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json")))
    return [SettingsFile(path) for path in paths]
