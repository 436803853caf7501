"""Carry out the person's decisions on a store. An approved file is a fact of layer 2."""

import os
from collections.abc import Sequence
from itertools import count

from mesh.dialogs.caller import Caller
from mesh.extensions.common.governed_files import Page, read_page
from mesh.extensions.common.stores import Store, stores_of
from mesh.extensions.layers import grants
from mesh.extensions.layers.guards import objection
from mesh.extensions.memory import candidates, store_files, store_history
from mesh.extensions.memory.candidates import Candidate
from mesh.extensions.memory.memories import Memory, read_memory
from mesh.extensions.memory.render import merged_file, new_file, with_note
from mesh.extensions.memory.store import FOLDERS, StoreContents, files_of, read_store
from mesh.extensions.memory.titles import id_of, title_of
from mesh.workspace import Workspace, now
from scanner.errors import BadInput


def admit(workspace: Workspace, chosen: Sequence[Candidate], note: str) -> list[str]:
    changes: dict[Store, list[store_files.Change]] = {}
    try:
        for candidate in chosen:
            pins = grants.pins_of(workspace, candidate.project)
            if reason := grants.against_pins(candidate.text, pins):
                raise BadInput(f"{candidate.id} wasn't saved: {reason}")
            for store in stores_of(workspace, candidate):
                if candidate.scope in (store.scope, "both"):
                    change = _save(workspace, candidate, read_store(store), note)
                    changes.setdefault(store, []).append(change)
            workspace.record(candidates.decision(candidate, "approved"))
    finally:
        for store, made in changes.items():
            store_files.conclude(workspace.home, store, made, now())
    return [f"{store.root}/{path}" for store, made in changes.items() for path, _ in made]


def admit_file(workspace: Workspace, caller: Caller, name: str) -> str:
    """Approve a file of a store as it stands, as after an edit by hand."""
    caller.require_person("approve a memory")
    place = caller.place
    file, stores = os.path.realpath(name), stores_of(workspace, place)
    store = next((store for store in stores if file in files_of(store)), None)
    if not store or not (page := read_page(file)):
        raise BadInput(f"{name} is no candidate's id and no memory file of this project's stores.")
    if page.fault:
        raise BadInput(str(page.fault))
    path = os.path.relpath(file, store.root)
    with workspace.lock():
        memory = _put(workspace, read_store(store), path, page.text, place.project)
        change = (path, f"update {memory.type}: {memory.id}")
        store_files.conclude(workspace.home, store, [change], now())
    return file


def archive(workspace: Workspace, caller: Caller, name: str, reason: str) -> str:
    """Retire a memory, and return its file in the archive."""
    caller.require_person("archive a memory")
    reason = " ".join(reason.split())
    if fault := objection(reason) if reason else "it is empty":
        raise BadInput(f"nothing was archived, because of the reason: {fault}. Reword it.")
    with workspace.lock():
        for store in stores_of(workspace, caller.place):
            shelf, path = read_store(store), os.path.relpath(os.path.realpath(name), store.root)
            if memory := shelf.find(name) or shelf.find(path):
                _refuse_pinned(workspace, memory.file, caller.place.project)
                file = store_files.retire(store, memory, reason, now())
                workspace.record(grants.withdrawal(memory.file))
                change = (memory.path, f"archive {memory.id}: {reason}")
                store_files.conclude(workspace.home, store, [change], now())
                return file
    raise BadInput(f'there is no approved memory "{name}". `mesh memory graph` lists them.')


def _save(
    workspace: Workspace, candidate: Candidate, shelf: StoreContents, note: str
) -> store_files.Change:
    draft, store, today = candidate.draft, shelf.store, now().date()
    if target := shelf.find(candidate.updates) if candidate.updates else None:
        path, text = target.path, merged_file(draft, target, candidate.replaces, today)
    else:
        name = _free_id(shelf, id_of(title_of(draft.text)))
        path = f"{FOLDERS[draft.type]}/{name}.md"
        text = new_file(draft, name, store.scope, store_history.author(candidate.project), today)
    memory = _put(workspace, shelf, path, with_note(text, note), candidate.project)
    return path, f"{'update' if target else 'add'} {memory.type}: {memory.id}"


def _put(workspace: Workspace, shelf: StoreContents, path: str, text: str, project: str) -> Memory:
    store, most = shelf.store, shelf.options.rule_lines
    if shelf.options.fault:
        raise BadInput(f"nothing can be saved in {store.root}: {shelf.options.fault}")
    page = Page(f"{store.root}/{path}", text)
    memory = read_memory(page, store.scope, path)
    if isinstance(memory, str):
        raise BadInput(f"{page.file} wasn't approved: {memory}.")
    lines = sum(
        bool(line.strip()) for part in memory.sections.values() for line in part.split("\n")
    )
    if memory.type == "rule" and lines > most:
        raise BadInput(f"{page.file} would be over {most} lines. Propose it with `UPDATE: none`.")
    _refuse_pinned(workspace, page.file, project)
    store_files.put(store, path, text)
    workspace.record(grants.approval(page, project if store.scope == "workspace" else None))
    return memory


def _refuse_pinned(workspace: Workspace, file: str, project: str) -> None:
    if any(pin.file == file for pin in grants.pins_of(workspace, project)):
        raise BadInput(f"{file} is pinned as layer 1. Run `mesh layers demote` on it first.")


def _free_id(shelf: StoreContents, wanted: str) -> str:
    taken = {os.path.basename(file)[:-3].lower() for file in files_of(shelf.store)}
    taken |= {memory.id.lower() for memory in shelf.memories}
    names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)
