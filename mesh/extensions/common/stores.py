"""Where a project's stores are."""

import os
from dataclasses import dataclass
from typing import Protocol

from mesh.agents.json_paths import dig
from mesh.extensions.common.governed_files import json_object, read_page
from mesh.workspace import Workspace
from scanner.problems import Unreadable

HASHES = "memory.hashes.json"
CONFIG = "engram.config.json"
_NAMES = (".agents/.engram", ".engram")


class Located(Protocol):
    """A place, a dialog or a candidate."""

    @property
    def project(self) -> str: ...

    @property
    def checkout(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Store:
    root: str
    scope: str
    home: str
    """The folder that holds its ``.engramignore``."""


def _workspace_store(project: str, checkout: str) -> Store:
    """Worktrees share the main checkout's store, so that no approval goes when one does."""
    for home in dict.fromkeys((project, checkout)):
        for name in _NAMES:
            if os.path.isdir(f"{home}/{name}"):
                return Store(os.path.realpath(f"{home}/{name}"), "workspace", home)
    return Store(os.path.realpath(f"{project}/.agents/.engram"), "workspace", project)


def global_store(workspace: Workspace, local: Store | None = None) -> Store:
    root = os.path.realpath(_global_path(workspace, local))
    return Store(root, "global", root)


def stores_of(workspace: Workspace, place: Located) -> tuple[Store, Store]:
    local = _workspace_store(place.project, place.checkout)
    return local, global_store(workspace, local)


def has_store(workspace: Workspace, place: Located) -> bool:
    homes = {place.project, place.checkout}
    folders = [f"{home}/{name}" for home in homes for name in _NAMES]
    return any(map(os.path.isdir, [*folders, _global_path(workspace, None)]))


def is_in_a_store(workspace: Workspace, place: Located, file: str) -> bool:
    if not has_store(workspace, place):
        return False
    return any(file.startswith(f"{store.root}/") for store in stores_of(workspace, place))


def may_name_store(workspace: Workspace, place: Located, text: str) -> bool:
    """A quick test, which spares most tool calls a closer look."""
    shared = _global_path(workspace, None).rstrip("/")
    tail = os.path.join(*shared.split("/")[-2:])
    return ".engram" in text or tail in text or has_store(workspace, place)


def _global_path(workspace: Workspace, local: Store | None) -> str:
    chosen = workspace.settings.memory.global_path or os.environ.get("ENGRAM_GLOBAL_DIR")
    return os.path.join(
        workspace.home.root, os.path.expanduser(chosen or _named(local) or "memory")
    )


def _named(local: Store | None) -> str | None:
    """A repository may point at a store that exists, but not have us write just anywhere."""
    page = read_page(f"{local.root}/{CONFIG}") if local else None
    try:
        path = dig(json_object(page), "global_path") if page else None
    except Unreadable:
        return None
    is_store = isinstance(path, str) and os.path.isfile(f"{os.path.expanduser(path)}/{HASHES}")
    return path if is_store else None
