"""Install and uninstall, with a receipt that makes the undo exact."""

import contextlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from mesh.agents.claude import extras
from mesh.agents.claude import sandbox as bash_sandbox
from mesh.agents.claude.hook_entries import HOOKS, Installation, wanted_hooks
from mesh.agents.claude.settings_file import user_settings
from mesh.agents.settings_files import Json
from mesh.runtime.home import Home
from mesh.runtime.launcher import write_launcher
from scanner.files import write_atomically


@dataclass(frozen=True, slots=True)
class Receipt:
    """What the settings alone can't tell: the user may have had the same rule before us."""

    rules: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()


def install(
    home: Home, *, statusline: bool = False, permissions: bool = False, sandbox: bool = False
) -> bool:
    """Say whether the settings changed. What an earlier install opted in to stays."""
    file = user_settings(home)
    settings, earlier = file.read(), _receipt(home)
    rules = extras.missing_rules(settings) if permissions else []
    exclusions = bash_sandbox.missing_exclusions(settings) if sandbox else []

    wanted = HOOKS.with_ours(settings, wanted_hooks(Installation.this(home)))
    wanted = extras.ALLOWED.with_items(wanted, rules)
    wanted = extras.EXCLUDED.with_items(wanted, exclusions)
    if statusline:
        wanted = extras.with_statusline(wanted, home)
    if extras.has_our_statusline(wanted, home):
        write_launcher(home.create())
    if wanted == settings:
        return False

    if _without_ours(settings, home, earlier) == settings:
        earlier = Receipt()
    receipt = Receipt((*earlier.rules, *rules), (*earlier.exclusions, *exclusions))
    write_atomically(_receipt_file(home.create()), json.dumps(asdict(receipt)))
    return file.add(lambda _: wanted, lambda old: _without_ours(old, home, earlier))


def uninstall(home: Home) -> bool:
    receipt = _receipt(home)
    changed = user_settings(home).remove(lambda settings: _without_ours(settings, home, receipt))
    _receipt_file(home).unlink(missing_ok=True)
    return changed


def _without_ours(settings: Json, home: Home, receipt: Receipt) -> Json:
    settings = extras.without_statusline(HOOKS.without_ours(settings), home)
    settings = extras.ALLOWED.without_items(settings, receipt.rules)
    return extras.EXCLUDED.without_items(settings, receipt.exclusions)


def _receipt(home: Home) -> Receipt:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return msgspec.convert(json.loads(_receipt_file(home).read_bytes()), Receipt)
    return Receipt()


def _receipt_file(home: Home) -> Path:
    return home.root / "installed.json"
