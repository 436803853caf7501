"""A store's ``engram.config.json`` and ignore files."""

from dataclasses import dataclass
from typing import Any

from mesh.agents.json_paths import dig
from mesh.client.mesh_deny import path_matches
from mesh.extensions.common.governed_files import json_object, read_page
from mesh.extensions.common.stores import CONFIG, Store
from mesh.extensions.memory.memories import VARIANTS
from scanner.problems import Problem, Unreadable
from scanner.text.fields import as_list, is_true

_IGNORE_FILES = {"gitignore": (".gitignore",), "both": (".engramignore", ".gitignore"), "off": ()}
_ALWAYS_IGNORED = ("*.secret", "private/**")


@dataclass(frozen=True, slots=True)
class Options:
    roles: tuple[str, ...] = ()
    variant: str = "balanced"
    limit: int = 8
    rule_lines: int = 100
    ignored: tuple[str, ...] = ()
    fault: str | None = None

    def ignores(self, path: str) -> bool:
        return any(path_matches(pattern, path) for pattern in self.ignored)


def options_of(store: Store) -> Options:
    page = read_page(f"{store.root}/{CONFIG}")
    try:
        return _options(store, json_object(page) if page else {})
    except Unreadable as fault:
        return Options(fault=str(Problem(CONFIG, fault.line, fault.message)))


def _options(store: Store, config: dict[str, Any]) -> Options:
    also = dig(config, "ignore", "also_ignore")
    patterns = list(_ALWAYS_IGNORED if also is None else as_list(also))
    for name in _IGNORE_FILES.get(str(dig(config, "ignore", "source")).lower(), (".engramignore",)):
        listed = read_page(f"{store.home}/{name}")
        if listed and listed.fault:
            return Options(fault=str(listed.fault))
        patterns += (line.strip() for line in (listed.text if listed else "").split("\n"))
    active = str(dig(config, "rule_variants", "active")).lower()
    is_chosen = is_true(str(dig(config, "rule_variants", "enabled"))) and active in VARIANTS
    inside = store.root.removeprefix(store.home).lstrip("/") + "/"
    return Options(
        tuple(as_list(config.get("roles"))),
        active if is_chosen else "balanced",
        _within(config, "load.limit", 1, 32, default=8),
        _within(config, "memory.rule_line_hard_limit", 50, 200, default=100),
        tuple(p.replace(inside, "/", 1) for p in patterns if p and p[0] not in "#!"),
    )


def _within(config: dict[str, Any], key: str, least: int, most: int, default: int) -> int:
    value = dig(config, *key.split("."))
    try:
        return default if value is None else min(max(int(value), least), most)
    except (ValueError, TypeError, OverflowError):
        raise Unreadable(None, f"{key} must be a number from {least} to {most}.") from None
