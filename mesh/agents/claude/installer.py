"""Install and uninstall, with a backup and a receipt that make the undo exact."""

import contextlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec

from mesh.agents.claude import extras, hook_entries
from mesh.agents.claude.settings_file import (
    Json,
    backup_file,
    read_settings,
    settings_file,
    spelled,
    write_settings,
)
from mesh.runtime.home import Home
from mesh.runtime.launcher import write_launcher
from scanner.errors import BadInput
from scanner.files import write_atomically


@dataclass(frozen=True, slots=True)
class Receipt:
    """What the settings alone can't tell: the user may have had the same rule before us."""

    created_file: bool = False
    rules: tuple[str, ...] = ()


def install(home: Home, *, statusline: bool = False, permissions: bool = False) -> bool:
    """Say whether the settings changed. What an earlier install opted in to stays."""
    text, settings = read_settings(settings_file(home))
    receipt, rules = _receipt(home), extras.missing_rules(settings) if permissions else []
    wanted = extras.with_rules(hook_entries.with_hooks(settings, home), rules)
    wanted = extras.with_statusline(wanted, home) if statusline else wanted
    if extras.has_our_statusline(wanted, home):
        write_launcher(home.create())
    if wanted == settings:
        return False
    if _without_ours(settings, home, receipt) == settings:
        receipt = Receipt(created_file=text is None)
        if text is not None:
            write_atomically(backup_file(home), text)
    receipt = Receipt(receipt.created_file, (*receipt.rules, *rules))
    write_atomically(_receipt_file(home.create()), json.dumps(asdict(receipt)))
    write_settings(home, spelled(wanted))
    return True


def uninstall(home: Home) -> bool:
    """If nothing else has changed since ``install``, the file gets its old bytes back."""
    settings, receipt = read_settings(settings_file(home))[1], _receipt(home)
    remaining = _without_ours(settings, home, receipt)
    if remaining != settings:
        if receipt.created_file and not remaining:
            settings_file(home).resolve().unlink()
        elif (original := _backup_of(home, remaining)) is not None:
            write_settings(home, original)
            backup_file(home).unlink()
        else:
            write_settings(home, spelled(remaining))
    _receipt_file(home).unlink(missing_ok=True)
    return remaining != settings


def _without_ours(settings: Json, home: Home, receipt: Receipt) -> Json:
    settings = extras.without_statusline(hook_entries.without_hooks(settings), home)
    return extras.without_rules(settings, receipt.rules)


def _backup_of(home: Home, settings: Json) -> str | None:
    """Return the backup's text if it says just what ``settings`` say."""
    try:
        text, original = read_settings(backup_file(home))
    except BadInput:
        return None
    return text if _without_empty(original) == _without_empty(settings) else None


def _without_empty(settings: Json) -> Json:
    """Taking our entries out takes their containers too, even ones that were there, empty."""
    parts: dict[str, Any] = {
        part: {key: value for key, value in settings.get(part, {}).items() if value != []}
        for part in ("hooks", "permissions")
    }
    return settings | parts


def _receipt(home: Home) -> Receipt:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return msgspec.convert(json.loads(_receipt_file(home).read_bytes()), Receipt)
    return Receipt()


def _receipt_file(home: Home) -> Path:
    return home.root / "installed.json"
