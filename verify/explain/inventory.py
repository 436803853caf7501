"""List a checkout's ignored files, grouped by the part that they could play in a check."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanner.text.secrets import holds_secret
from verify.explain.ignored_kinds import IgnoredKind, IgnoredKinds
from verify.files.credentials import is_credential
from verify.files.file_types import is_binary
from verify.files.ignored import walk
from verify.files.tree import digest
from verify.run.plan import Plan
from verify.run.trial import Recipe

MOST_FILES = 100_000
MOST_BYTES = 2 * 1024**3
_MOST_FOLDERS = 200
_LARGEST_SCREENED = 16 * 1024
_MAY_BE_A_PROGRAM = r"[^.]+|.+\.(?:so|dylib|dll|pyd|node|exe|jar|wasm)(?:\.\d+)*"


@dataclass(frozen=True, slots=True)
class Group:
    """The files of one kind in one outermost ignored path."""

    name: str
    kind: IgnoredKind
    files: tuple[str, ...]
    folders: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Inventory:
    groups: list[Group] = field(default_factory=list)
    credentials: list[str] = field(default_factory=list)
    """No copy gets these without the person's word."""
    too_large: list[str] = field(default_factory=list)
    """What is past the limits on a control's size."""

    @property
    def files(self) -> list[str]:
        return [name for group in self.groups for name in group.files]

    def without(self, names: Collection[str]) -> "Inventory":
        groups = []
        for group in self.groups:
            files = tuple(name for name in group.files if name not in names)
            if files or group.folders:
                groups.append(replace(group, files=files))
        return replace(self, groups=groups)

    def as_output(self, names: Collection[str]) -> "Inventory":
        found = tuple(name for name in self.files if name in names)
        if not found:
            return self
        others = self.without(names).groups
        return replace(self, groups=[*others, Group(found[0], IgnoredKind.OUTPUT, found)])


@dataclass(slots=True)
class _Entry:
    """One outermost ignored path."""

    name: str
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    size: int = 0


def with_groups(recipe: Recipe, groups: Iterable[Group]) -> Recipe:
    files, folders = set(recipe.files), set(recipe.folders)
    for group in groups:
        files.update(group.files)
        folders.update(group.folders)
    return replace(recipe, files=frozenset(files), folders=frozenset(folders))


def take_inventory(plan: Plan) -> Inventory:
    inventory, kinds, extras = Inventory(), IgnoredKinds(plan), set(plan.extras)
    files_left, bytes_left = MOST_FILES, MOST_BYTES
    for entry in sorted(_entries(plan), key=lambda entry: entry.size):
        if len(entry.files) > files_left or entry.size > bytes_left:
            inventory.too_large.append(entry.name)
            continue
        files_left, bytes_left = files_left - len(entry.files), bytes_left - entry.size
        is_output = bool(entry.folders) and kinds.is_output_folder(entry.name, entry.files)
        by_kind: dict[IgnoredKind, list[str]] = {}
        for name in entry.files:
            if name in extras:
                continue
            kind = kinds.of(name, is_output)
            if name not in plan.listed_output and _is_withheld(plan.checkout, name, kind):
                inventory.credentials.append(name)
            else:
                by_kind.setdefault(kind, []).append(name)
        for kind, names in by_kind.items():
            inventory.groups.append(Group(entry.name, kind, tuple(names)))
        if entry.folders and IgnoredKind.SOURCE not in by_kind and not is_credential(entry.name):
            folders = tuple(entry.folders[: 1 if is_output else _MOST_FOLDERS])
            inventory.groups.append(Group(entry.name, IgnoredKind.HARMLESS, (), folders))
    return inventory


def ignored_files(plan: Plan) -> list[str]:
    return [name for entry in _entries(plan) for name in entry.files]


def presence_stamp(plan: Plan) -> str | None:
    """Return a stamp of the ignored things for want of which a test might skip itself."""
    stamps = [(name, 0) for name in (*plan.ignored.files, *plan.ignored.folders)]
    stamps = [stamp for stamp in stamps if stamp[0] not in plan.extras]
    for name in ignored_files(plan)[:MOST_FILES]:
        path = plan.checkout / name
        if re.fullmatch(_MAY_BE_A_PROGRAM, path.name) and is_binary(path):
            stamps.append((name, path.lstat().st_mtime_ns))
    return digest(repr(stamps)) if stamps else None


def _entries(plan: Plan) -> list[_Entry]:
    entries = [
        _Entry(name, [name], size=_size(plan.checkout / name)) for name in plan.ignored.files
    ]
    for folder in plan.ignored.folders:
        entry = _Entry(folder, folders=[folder])
        for name, found in walk(plan.checkout, folder, plan.listing):
            if found.is_dir(follow_symlinks=False):
                entry.folders.append(name)
            else:
                entry.files.append(name)
                entry.size += _size(Path(found.path))
            if len(entry.files) > MOST_FILES:
                break
        entries.append(entry)
    return entries


def _is_withheld(checkout: Path, name: str, kind: IgnoredKind) -> bool:
    """Say whether an ignored file may hold credentials, and so stays out of a control.

    Code may be named `auth` or `password` and hold nothing secret. Its content decides.
    """
    base = name.rpartition("/")[2]
    is_code = kind is not IgnoredKind.LOCAL or "node_modules/" in name or "site-packages/" in name
    if is_code and not re.match(r"(?i)\.env|secrets?\.|credentials?\.", base):
        return kind is IgnoredKind.SOURCE and is_credential(name) and _holds_secret(checkout / name)
    return is_credential(name) or _holds_secret(checkout / name)


def _holds_secret(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LARGEST_SCREENED:
            return holds_secret(path.read_text(encoding="utf-8", errors="replace"))
    return False


def _size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except FileNotFoundError:
        return 0
