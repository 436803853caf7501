"""The person's trust in hooks, which Codex keeps in ``config.toml`` by each hook's position."""

import os
import re
from pathlib import Path

from mesh.agents.hook_script import HOOKS
from mesh.agents.settings_files import Json, replaced


def without_trust_in_ours(config: Json, hooks_path: Path, hooks: Json) -> Json:
    """Return the config without its trust in our hooks.

    Taking our hooks out moves the ones behind them, so their entries must move as well.
    """
    ours = _positions(hooks, are_ours=True)
    before = _positions(hooks, are_ours=False)
    after = _positions(HOOKS.without_ours(hooks), are_ours=False)
    moves = dict(zip(before, after, strict=True))

    table = config.get("hooks", {})
    old, kept, moved = table.get("state", {}), {}, {}
    for key, entry in old.items():
        file, *parts = key.rsplit(":", 3)
        position = ":".join(parts)
        is_of_file = os.path.realpath(file) == os.path.realpath(hooks_path)
        if is_of_file and position in moves:
            moved[f"{file}:{moves[position]}"] = entry
        elif not (is_of_file and position in ours):
            kept[key] = entry
    if kept | moved == old:
        return config
    return replaced(config, "hooks", replaced(table, "state", kept | moved))


def _positions(settings: Json, are_ours: bool) -> list[str]:
    positions = []
    for event, groups in settings.get("hooks", {}).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for place, group in enumerate(groups):
            for number, hook in enumerate(group.get("hooks", [])):
                if HOOKS.is_ours(hook) == are_ours:
                    positions.append(f"{name}:{place}:{number}")
    return positions
