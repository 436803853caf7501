"""Read a store: which of its files are approved memory, and why the others are withheld."""

import os
from dataclasses import dataclass, field
from functools import lru_cache

from mesh.governance.memory.memories import Memory, read_memory
from mesh.governance.memory.options import Options, options_of
from mesh.governance.memory.places import HASHES, Store
from mesh.governance.pages import Page, json_object, read_page
from scanner.fields import Unreadable
from scanner.folders import Folder

FOLDERS = {"rule": "rules", "skill": "skills", "knowledge": "knowledge"}
_ALL_FOLDERS = (*FOLDERS.values(), "rule", "skill", "workflow", "workflows")
_MEND = "Restore it, or read it and run `mesh memory approve FILE`."


@dataclass(frozen=True, slots=True)
class Withheld:
    file: str
    reason: str


@dataclass(frozen=True, slots=True)
class Shelf:
    store: Store
    options: Options
    memories: list[Memory] = field(default_factory=list)
    """Approved and intact, even if ignored or retired."""
    withheld: list[Withheld] = field(default_factory=list)

    @property
    def active(self) -> list[Memory]:
        return [
            memory
            for memory in self.memories
            if memory.word("lifecycle") not in ("archived", "superseded")
            and not self.options.ignores(memory.path)
        ]

    def find(self, reference: str) -> Memory | None:
        """Find by id, path or ``scope:id``, in any case and with or without ``.md``."""
        name = reference.strip().lower().removeprefix(f"{self.store.scope}:").removesuffix(".md")
        for memory in self.memories:
            path = memory.path.lower().removesuffix(".md")
            if name in (memory.id.lower(), path, os.path.basename(path)):
                return memory
        return None


def read_shelf(store: Store) -> Shelf:
    shelf = Shelf(store, options_of(store))
    try:
        hashes, fault = read_hashes(store), shelf.options.fault
    except Unreadable as broken:
        hashes, fault = {}, f"{HASHES}:{broken.line or 1}: {broken.message}"
    for file in files_of(store):
        path, page = file[len(store.root) + 1 :], read_page(file)
        if not page:
            continue
        found = fault or _judged(page, store, path, hashes.get(path))
        if isinstance(found, Memory):
            shelf.memories.append(found)
        elif not shelf.options.ignores(path):
            shelf.withheld.append(Withheld(file, found))
    return shelf


def files_of(store: Store) -> list[str]:
    folders = (Folder(f"{store.root}/{name}") for name in _ALL_FOLDERS)
    files = (file for folder in folders for file, _ in folder.walk())
    return sorted(file for file in files if os.path.basename(file).lower() != "readme.md")


def read_hashes(store: Store) -> dict[str, str]:
    page = read_page(f"{store.root}/{HASHES}")
    listed = json_object(page) if page else {}
    return {path.replace("\\", "/"): str(value).strip().lower() for path, value in listed.items()}


@lru_cache(maxsize=4096)
def _judged(page: Page, store: Store, path: str, approved: str | None) -> Memory | str:
    if not os.path.realpath(page.file).startswith(store.root + os.sep):
        return "it is a link that leads out of the store"
    if page.fault:
        return page.fault.message
    if not approved:
        return f"missing hash: nobody approved this file. {_MEND.replace('Restore', 'Remove')}"
    # Git may check a file out with other line ends, which changes nothing that was approved.
    if approved not in (page.digest, page.plain_digest):
        return f"hash mismatch: it has changed since it was approved. {_MEND}"
    return read_memory(page, store.scope, path)
