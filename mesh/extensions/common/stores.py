"""Where a project's stores of approved memory are."""

import os
from dataclasses import dataclass
from typing import Protocol

from mesh.agents.json_paths import dig
from mesh.extensions.common.governed_files import json_object, read_page
from mesh.registry.signs import STORE_FOLDERS, global_store_path
from mesh.workspace import Workspace
from scanner.problems import Unreadable

HASHES = "memory.hashes.json"
CONFIG = "engram.config.json"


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
    """Return a project's own store.

    Worktrees share the main checkout's store, so that no approval goes when one does.
    """
    for home in dict.fromkeys((project, checkout)):
        for name in STORE_FOLDERS:
            if os.path.isdir(f"{home}/{name}"):
                return Store(os.path.realpath(f"{home}/{name}"), "workspace", home)
    return Store(os.path.realpath(f"{project}/.agents/.engram"), "workspace", project)


def global_store(workspace: Workspace, local: Store | None = None) -> Store:
    root = os.path.realpath(global_store_path(workspace, _named(local)))
    return Store(root, "global", root)


def stores_of(workspace: Workspace, place: Located) -> tuple[Store, Store]:
    local = _workspace_store(place.project, place.checkout)
    return local, global_store(workspace, local)


def is_in_a_store(workspace: Workspace, place: Located, file: str) -> bool:
    return any(file.startswith(f"{store.root}/") for store in stores_of(workspace, place))


def _named(local: Store | None) -> str | None:
    """Return the global store that a project's store names, if there is one at that path.

    A repository may point at a store that exists, but not have us write just anywhere.
    """
    page = read_page(f"{local.root}/{CONFIG}") if local else None
    try:
        path = dig(json_object(page), "global_path") if page else None
    except Unreadable:
        return None
    is_store = isinstance(path, str) and os.path.isfile(f"{os.path.expanduser(path)}/{HASHES}")
    return path if is_store else None
