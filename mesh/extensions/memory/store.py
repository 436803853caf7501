"""Read a store: which of its files are approved memory, and why the others are withheld."""

import os
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mesh.extensions.common.governed_files import Page, json_object, read_page
from mesh.extensions.common.stores import HASHES, Store
from mesh.extensions.memory.memories import Memory, read_memory
from mesh.extensions.memory.options import Options, options_of
from scanner.notes.folders import Folder
from scanner.problems import Unreadable

FOLDERS = {"rule": "rules", "skill": "skills", "knowledge": "knowledge"}
_ALL_FOLDERS = (*FOLDERS.values(), "rule", "skill", "workflow", "workflows")
_MEND = "Restore it, or read it and run `mesh memory approve FILE`."


@dataclass(frozen=True, slots=True)
class Withheld:
    file: str
    reason: str


@dataclass(frozen=True)
class StoreContents:
    store: Store
    options: Options
    memories: tuple[Memory, ...]
    """Approved and intact, even if ignored or retired."""
    withheld: tuple[Withheld, ...]

    @cached_property
    def active(self) -> list[Memory]:
        return [
            memory
            for memory in self.memories
            if memory.word("lifecycle") not in ("archived", "superseded")
            and not self.options.ignores(memory.path)
        ]

    def find(self, reference: str) -> Memory | None:
        """Find by id, path or ``scope:id``, in any case and with or without ``.md``."""
        name = reference.strip().lower().removeprefix(f"{self.store.scope}:")
        return self._by_name.get(name.removesuffix(".md"))

    @cached_property
    def _by_name(self) -> dict[str, Memory]:
        by_path = {m.path.lower().removesuffix(".md"): m for m in reversed(self.memories)}
        by_stem = {os.path.basename(path): memory for path, memory in by_path.items()}
        return by_stem | by_path | {m.id.lower(): m for m in reversed(self.memories)}


def read_store(store: Store) -> StoreContents:
    """Read a store's files. An unchanged store costs a stat for each file."""
    pages = tuple(filter(None, map(read_page, files_of(store))))
    return _shelf(store, options_of(store), read_page(f"{store.root}/{HASHES}"), pages)


def files_of(store: Store) -> list[str]:
    folders = (Folder(f"{store.root}/{name}") for name in _ALL_FOLDERS)
    files = (file for folder in folders for file, _ in folder.walk())
    return sorted(file for file in files if os.path.basename(file).lower() != "readme.md")


def read_hashes(store: Store) -> dict[str, str]:
    return _hashes(read_page(f"{store.root}/{HASHES}"))


@lru_cache(maxsize=4)
def _shelf(
    store: Store, options: Options, listing: Page | None, pages: tuple[Page, ...]
) -> StoreContents:
    try:
        hashes, fault = _hashes(listing), options.fault
    except Unreadable as broken:
        hashes, fault = {}, f"{HASHES}:{broken.line or 1}: {broken.message}"
    memories, withheld = [], []
    for page in pages:
        path = page.file[len(store.root) + 1 :]
        found = fault or _judged(page, store, path, hashes.get(path))
        if isinstance(found, Memory):
            memories.append(found)
        elif not options.ignores(path):
            withheld.append(Withheld(page.file, found))
    return StoreContents(store, options, tuple(memories), tuple(withheld))


def _hashes(page: Page | None) -> dict[str, str]:
    listed = json_object(page) if page else {}
    return {path.replace("\\", "/"): str(value).strip().lower() for path, value in listed.items()}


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
