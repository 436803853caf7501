"""Read and write the client's user settings, which are the user's file and not ours."""

import json
from pathlib import Path
from typing import Any

from mesh.agents.claude.memory_folders import config_folder
from mesh.runtime.home import Home
from scanner.errors import BadInput
from scanner.files import write_atomically

Json = dict[str, Any]


def settings_file(home: Home) -> Path:
    return config_folder(home) / "settings.json"


def backup_file(home: Home) -> Path:
    return config_folder(home) / "settings.json.before-mesh"


def read_settings(path: Path) -> tuple[str | None, Json]:
    """Return the file's text, if there is a file, and its settings."""
    try:
        text = path.read_bytes().decode()
        settings = json.loads(text.removeprefix("\ufeff").rstrip() or "{}")
    except FileNotFoundError:
        return None, {}
    except UnicodeDecodeError:
        raise BadInput(f"{path} isn't UTF-8, so it was left alone. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: this isn't JSON ({error.msg})"
        raise BadInput(f"{cause}, so it was left alone. Fix it and try again.") from None
    if part := _misshapen(settings):
        cause = f"{path}: {part} has the wrong shape"
        raise BadInput(f"{cause}, so it was left alone. Fix it and try again.")
    return text, settings


def spelled(settings: Json) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def write_settings(home: Home, text: str) -> None:
    """Write through a symlink, as dotfile managers need, and keep the file's mode."""
    target = settings_file(home).resolve()
    mode = target.stat().st_mode & 0o777 if target.exists() else 0o600
    write_atomically(target, text)
    target.chmod(mode)


def _misshapen(settings: Any) -> str | None:
    """Name the part that we would have to edit and can't."""
    if not isinstance(settings, dict):
        return "the file"
    events, permissions = settings.get("hooks", {}), settings.get("permissions", {})
    if not (isinstance(events, dict) and all(map(_is_groups, events.values()))):
        return "`hooks`"
    if not (isinstance(permissions, dict) and isinstance(permissions.get("allow", []), list)):
        return "`permissions`"
    return None


def _is_groups(groups: Any) -> bool:
    return _is_tables(groups) and all(_is_tables(group.get("hooks", [])) for group in groups)


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
