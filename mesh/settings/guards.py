"""The project settings by which a guard can be weakened, and which way is weaker."""

from collections.abc import Mapping
from typing import Any

from mesh.settings.config import value_of
from mesh.settings.sections import Settings

_FROM_WEAKEST: dict[str, tuple[object, ...]] = {
    "stop.claims": (False, True),
    "contracts.strict": (False, True),
    "audit.plans": (False, True),
    "delivery.wake": (False, True),
    "drift.prompts": (False, True),
    "drift.commands": ("off", "alert", "ask"),
    "gate.mode": ("off", "natural", "guided", "forced"),
    "memory.variant": ("light", "auto", "balanced", "strict"),
}
_WEAKER_WHEN_LOWER = (
    "briefing.characters",
    "delivery.collision_minutes",
    "delivery.wakes_per_hour",
)
_MAY_BE_WEAKER = ("land.branch", "drift.anchors", "layers.repeat_turns", "memory.roles")
GUARDS = (*_FROM_WEAKEST, *_WEAKER_WHEN_LOWER, *_MAY_BE_WEAKER, "watch.folders")


def guards_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return them as JSON holds them."""
    found = {name: values[name] for name in GUARDS if name in values}
    return {name: list(v) if isinstance(v, tuple) else v for name, v in found.items()}


def is_weaker(name: str, new: Any, old: Any, users: Settings) -> bool:
    """Say whether a setting's new value guards less than its old one.

    None stands for no word in the project, so that the setting in ``users`` holds.
    """
    new, old = (value_of(users, name) if value is None else value for value in (new, old))
    if name in _FROM_WEAKEST:
        return _FROM_WEAKEST[name].index(new) < _FROM_WEAKEST[name].index(old)
    if name in _WEAKER_WHEN_LOWER:
        return bool(new < old)
    if name == "watch.folders":
        return not set(old) <= set(new)
    return bool(new != old)
