"""Change a store: the file, then its hash, the index, the graph, the changelog and Git."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from mesh.extensions.common.governed_files import digest_of, read_page
from mesh.extensions.common.stores import HASHES, Store
from mesh.extensions.memory import store_history
from mesh.extensions.memory.memories import Memory
from mesh.extensions.memory.store import read_hashes, read_store
from mesh.extensions.memory.store_index import graph_of, index_entries
from mesh.runtime.home import Home
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.problems import Problem, Unreadable

Change = tuple[str, str]
"""A path inside the store, and what the changelog says about it."""


def put(store: Store, path: str, text: str) -> None:
    hashes = _hashes(store)
    _write(store, path, text)
    _write_json(store, HASHES, hashes | {path: digest_of(text)})


def retire(store: Store, memory: Memory, reason: str, now: datetime) -> str:
    hashes, path = _hashes(store), f"archive/{now:%Y-%m-%d}/{memory.path}"
    if os.path.lexists(f"{store.root}/{path}"):
        path = f"{path.removesuffix('.md')}-{memory.page.digest[:8]}.md"
    notes = {"archived_at": _stamp(now), "original": memory.path, "reason": reason}
    comments = (f"<!-- {key}: {text.replace('-->', '->')} -->\n" for key, text in notes.items())
    _write(store, path, "".join(comments) + memory.page.text)
    os.unlink(memory.file)
    _write_json(store, HASHES, {key: hashes[key] for key in hashes if key != memory.path})
    return f"{store.root}/{path}"


def conclude(home: Home, store: Store, changes: list[Change], now: datetime) -> None:
    shelf, head = read_store(store), {"version": 1, "last_updated": _stamp(now)}
    _write_json(store, "memory.index.json", head | {"entries": index_entries(shelf)})
    _write_json(store, "memory.graph.json", head | graph_of(shelf))
    earlier = read_page(f"{store.root}/changelog.md")
    gap = "\n" if earlier and not earlier.text.endswith("\n") else ""
    lines = "".join(f"- {_stamp(now)} {path}: {what}\n" for path, what in changes)
    with _inside(store, "changelog.md").open("a", encoding="utf-8") as changelog:
        changelog.write(gap + lines)
    store_history.commit(home, store, "; ".join(what for _, what in changes))


def _hashes(store: Store) -> dict[str, str]:
    try:
        return read_hashes(store)
    except Unreadable as fault:
        raise BadInput(str(Problem(f"{store.root}/{HASHES}", fault.line, fault.message))) from None


def _write_json(store: Store, path: str, value: object) -> None:
    _write(store, path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def _write(store: Store, path: str, text: str) -> None:
    write_atomically(_inside(store, path), text, 0o644)


def _inside(store: Store, path: str) -> Path:
    target = Path(store.root, path).resolve()
    if not target.is_relative_to(store.home) or not target.is_relative_to(store.root):
        raise BadInput(f"{store.root}/{path} is reached by a link that leads out. Remove the link.")
    return target


def _stamp(now: datetime) -> str:
    return now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
