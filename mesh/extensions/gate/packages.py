"""Find a project's MICA package and read it, whatever generation wrote it."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from mesh.agents.json_paths import dig
from mesh.extensions.common.governed_files import Page, json_object, read_page
from mesh.registry.signs import MICA_MANIFESTS, mica_archives
from scanner.problems import Problem, Unreadable
from scanner.settings import Limits
from scanner.text.fields import as_list


@dataclass(frozen=True, slots=True)
class Layer:
    name: str
    role: str
    path: str
    """As declared, relative to the project's root."""
    required: bool = True
    loading_hint: str = "always"
    max_lines: int | None = None


@dataclass(frozen=True, slots=True)
class Invariant:
    id: str
    label: str
    statement: str
    severity: str
    binding: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Package:
    root: str
    manifest: str | None = None
    """Where ``mica.yaml`` is, relative to the root."""
    fields: dict[str, Any] = field(default_factory=dict)
    layers: tuple[Layer, ...] = ()
    archive: dict[str, Any] = field(default_factory=dict)
    manifest_fault: Problem | None = None
    archive_fault: Problem | None = None

    @property
    def exists(self) -> bool:
        return bool(self.manifest or self.layers)

    @property
    def state(self) -> str:
        return "INVOCATION_MODE" if self.manifest else "LEGACY_MODE" if self.layers else "INACTIVE"

    @property
    def version(self) -> str | None:
        return text_at(self.archive, "project", "version") or None

    @property
    def pattern(self) -> str:
        return text_at(self.fields, "invocation_protocol", "primary_pattern").lower()

    def surfaces(self, key: str) -> set[str]:
        return {name.lower() for name in as_list(dig(self.fields, "invocation_protocol", key))}

    def invariants(self, severity: str) -> list[Invariant]:
        found = map(_invariant, tables_at(self.archive, "design_invariants"))
        return [invariant for invariant in found if invariant.severity == severity]

    def locate(self, path: str) -> str | None:
        """Return the real path, if it exists. A repository must not get other files read."""
        real = "" if "\0" in path else os.path.realpath(os.path.join(self.root, path))
        is_inside = real.startswith(self.root.rstrip("/") + "/")
        return real if path and is_inside and os.path.exists(real) else None


def load_package(root: str) -> Package:
    """Read the package of a checkout.

    ``root`` is a real path. Faults are kept in the package, not raised.
    """
    manifest = next((name for name in MICA_MANIFESTS if os.path.lexists(f"{root}/{name}")), None)
    if manifest:
        fields, fault = _manifest(Package(root), manifest)
        layers = _layers(fields.get("layers"))
    else:
        fields, fault, layers = {}, None, _legacy_layers(root)
    archive, archive_fault = _archive(Package(root), layers)
    return Package(root, manifest, fields, layers, archive, fault, archive_fault)


def text_at(value: object, *keys: str) -> str:
    found = dig(value, *keys)
    return str(found).strip() if isinstance(found, str | int | float) else ""


def tables_at(value: object, *keys: str) -> list[dict[str, Any]]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def count_at(value: object, *keys: str) -> int | None:
    found = re.fullmatch(r"(\d{1,9})(?:\.0+)?", text_at(value, *keys))
    return int(found[1]) if found else None


def is_off(value: object) -> bool:
    return str(value).strip().lower() in ("false", "no", "off", "n", "0")


def _manifest(package: Package, name: str) -> tuple[dict[str, Any], Problem | None]:
    page = read_page(package.locate(name) or "")
    if not page:
        return {}, Problem(name, None, "this link leads nowhere, or out of the project. Fix it.")
    try:
        return _yaml_object(page), None
    except Unreadable as fault:
        return {}, Problem(name, fault.line, fault.message)


@lru_cache(maxsize=8)
def _yaml_object(page: Page) -> dict[str, Any]:
    from scanner.text import frontmatter

    if page.fault:
        raise Unreadable(page.fault.line, page.fault.message)
    return frontmatter.load(page.text, Limits())


def _layers(declared: object) -> tuple[Layer, ...]:
    if isinstance(declared, dict):
        declared = [
            {"name": name, **(value if isinstance(value, dict) else {"path": value})}
            for name, value in declared.items()
        ]
    return tuple(map(_layer, tables_at(declared)))


def _layer(entry: dict[str, Any]) -> Layer:
    name = text_at(entry, "name") or text_at(entry, "id") or text_at(entry, "kind")
    role = (text_at(entry, "kind") or name).lower()
    return Layer(
        name,
        role,
        text_at(entry, "path").replace("\\", "/"),
        role in ("archive", "playbook") or not is_off(entry.get("required")),
        text_at(entry, "loading_hint").lower() or "always",
        count_at(entry, "max_lines"),
    )


def _legacy_layers(root: str) -> tuple[Layer, ...]:
    latest = max(mica_archives(root), key=_version_in, default=None)
    return (Layer("archive", "archive", f"memory/{latest}"),) if latest else ()


def _version_in(name: str) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"\d+", name.lower().rpartition("mica")[2])], name


def _archive(package: Package, layers: tuple[Layer, ...]) -> tuple[dict[str, Any], Problem | None]:
    path = next((layer.path for layer in layers if layer.role == "archive"), "")
    file = package.locate(path) if path else None
    page = read_page(file) if file else None
    try:
        archive = json_object(page) if page else {}
    except Unreadable as fault:
        return {}, Problem(path, fault.line, fault.message)
    listed = archive.get("design_invariants") or []
    if not (isinstance(listed, list) and all(isinstance(item, dict) for item in listed)):
        return {}, Problem(path, None, "design_invariants isn't a list of objects. Make it one.")
    return archive, None


def _invariant(entry: dict[str, Any]) -> Invariant:
    binding = entry.get("binding")
    return Invariant(
        text_at(entry, "id") or "?",
        text_at(entry, "label"),
        text_at(entry, "statement"),
        text_at(entry, "severity").lower(),
        binding if isinstance(binding, dict) else {},
    )
