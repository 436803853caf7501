"""Put our hooks into the client's settings, and take exactly those out again."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from mesh import client
from mesh.home import Home
from mesh.hooks.events import HANDLERS
from scanner.errors import BadInput
from scanner.files import write_atomically

Json = dict[str, Any]

# `python missing.py` exits 2, which blocks the user. A failed import here exits 0.
_BOOTSTRAP = (
    "import sys\n"
    "sys.path.append(sys.argv[1])\n"
    "try: import mesh_hook\n"
    "except Exception: sys.exit()\n"
    "mesh_hook.main(*sys.argv[2:])"
)
_WAKE = {"asyncRewake": True, "rewakeMessage": "Dialog Mesh:", "rewakeSummary": "Mail arrived"}


def settings_file(home: Home) -> Path:
    return home.claude / "settings.json"


def backup_file(home: Home) -> Path:
    return home.claude / "settings.json.before-mesh"


def hook_for(home: Home, event: str) -> Json:
    arguments = [
        "-I",
        "-S",
        "-c",
        _BOOTSTRAP,
        os.path.dirname(client.__file__),
        event,
        str(home.root),
    ]
    hook = {"type": "command", "command": sys.executable, "args": arguments, "timeout": 10}
    return hook | _WAKE if event == "FileChanged" else hook


def install(home: Home) -> bool:
    """Say whether the settings changed."""
    text, settings = read_settings(home)
    wanted = without_ours(settings)
    for event in HANDLERS:
        wanted.setdefault("hooks", {}).setdefault(event, []).append(
            {"hooks": [hook_for(home, event)]}
        )
    if _ours(wanted) == _ours(settings):
        return False
    if text is None:
        _created_marker(home).touch()
    elif not _ours(settings):
        write_atomically(backup_file(home), text)
    _write(home, _spelled(wanted))
    return True


def uninstall(home: Home) -> bool:
    """If nothing else has changed since ``install``, the file gets its old bytes back."""
    _, settings = read_settings(home)
    if not _ours(settings):
        return False
    remaining, backup = without_ours(settings), backup_file(home)
    original = backup.read_bytes().decode() if backup.exists() else None
    if not remaining and _created_marker(home).exists():
        settings_file(home).resolve().unlink()
    elif original is not None and _without_empty(_parse(original, backup)) == _without_empty(
        remaining
    ):
        _write(home, original)
        backup.unlink()
    else:
        _write(home, _spelled(remaining))
    _created_marker(home).unlink(missing_ok=True)
    return True


def read_settings(home: Home) -> tuple[str | None, Json]:
    path = settings_file(home)
    try:
        text = path.read_bytes().decode()
    except FileNotFoundError:
        return None, {}
    except UnicodeDecodeError:
        raise BadInput(f"{path} isn't UTF-8, so it was left alone. Save it as UTF-8.") from None
    return text, _parse(text, path)


def without_ours(settings: Json) -> Json:
    """Return a copy less our hooks, and less the groups and events that held only them."""
    events = {}
    for event, groups in settings.get("hooks", {}).items():
        kept = [
            group | {"hooks": rest} if rest else group
            for group in groups
            if (rest := [hook for hook in group.get("hooks", []) if not _is_ours(hook)])
            or not group.get("hooks")
        ]
        if kept or not groups:
            events[event] = kept
    rest_of_file = {key: events if key == "hooks" else value for key, value in settings.items()}
    return {key: value for key, value in rest_of_file.items() if key != "hooks" or value}


def _parse(text: str, path: Path) -> Json:
    try:
        settings = json.loads(text.removeprefix("\ufeff").rstrip() or "{}")
        _ours(settings)
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: this isn't JSON ({error.msg})"
        raise BadInput(f"{cause}, so it was left alone. Mend it and try again.") from None
    except (AttributeError, TypeError):
        raise BadInput(
            f"{path} or its `hooks` has the wrong shape, so it was left alone."
        ) from None
    return dict(settings)


def _ours(settings: Json) -> dict[str, list[Json]]:
    found = {
        event: [
            hook for group in list.copy(groups) for hook in group.get("hooks", []) if _is_ours(hook)
        ]
        for event, groups in settings.get("hooks", {}).items()
    }
    return {event: hooks for event, hooks in found.items() if hooks}


def _is_ours(hook: Json) -> bool:
    return any("import mesh_hook" in str(argument) for argument in hook.get("args", ()))


def _without_empty(settings: Json) -> Json:
    hooks = {event: groups for event, groups in settings.get("hooks", {}).items() if groups}
    return settings | {"hooks": hooks}


def _created_marker(home: Home) -> Path:
    return home.create().root / "created-settings"


def _spelled(settings: Json) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _write(home: Home, text: str) -> None:
    """Write through a symlink, as dotfile managers need, and keep the file's mode."""
    target = settings_file(home).resolve()
    mode = target.stat().st_mode & 0o777 if target.exists() else 0o600
    write_atomically(target, text)
    target.chmod(mode)
