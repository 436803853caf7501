"""Find a project's slots: its notes, its instruction files, and whatever has been granted."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mesh.agents import AGENTS, HIDDEN_FOLDERS, memory_of
from mesh.extensions.layers.grants import grants_in
from mesh.extensions.layers.requests import grant_proven
from mesh.extensions.layers.slots import Slot, Slots
from mesh.registry.signs import policy_file
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, watched
from mesh.workspace.verified_notes import verified_notes
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.git import git


def list_slots(workspace: Workspace, place: Place) -> list[Slot]:
    """Return them highest first. A request that runs have met since is granted on the way."""
    trees, notes = Trees(workspace), _notes(workspace, place)
    grant_proven(workspace, verified_notes(workspace.state, place.project), trees)
    files = {grant.file for grant in grants_in(workspace, place.project)}
    files |= {os.path.realpath(file) for file in (*notes, *_instructions(workspace, place))}
    slots = Slots(workspace, place.project, place.checkout, trees)
    return sorted(map(slots.of, files), key=lambda slot: (slot.layer, slot.file))


def _notes(workspace: Workspace, place: Place) -> set[str]:
    memory = (memory_of(workspace.home, place.project),)
    unjoined = Dialog("", "", place.checkout, place.project, "", memory=memory)
    dialogs = (unjoined, *workspace.state.directory.of_project(place.project))
    folders = {folder for dialog in dialogs for folder in watched.folders_of(dialog)}
    return {file for folder in folders for file, _ in folder.walk()}


def _instructions(workspace: Workspace, place: Place) -> list[str]:
    files = [policy_file(workspace) or ""]
    for agent in AGENTS.values():
        files += agent.own_instructions(workspace.home, place.checkout)
    patterns = [r"(?i)(?:.*/)?agents\.md", *(agent.instruction_files for agent in AGENTS.values())]
    for path in _paths(place):
        if any(re.fullmatch(pattern, path) for pattern in patterns):
            files.append(f"{place.checkout}/{path}")
    return [file for file in files if os.path.isfile(file)]


def _paths(place: Place) -> Iterator[str]:
    """Yield the checkout's files.

    Outside git nothing says which folders are the project's own, so stay near the top.
    """
    if place.is_git:
        with suppress(OSError):
            listed = git(Path(place.checkout), os.environ, "ls-files", "-zco", "--exclude-standard")
            yield from listed.split("\0")
        return
    for folder, folders, names in os.walk(place.checkout):
        inner = folder[len(place.checkout) :]
        wanted = (
            n for n in folders if n in HIDDEN_FOLDERS or not n.startswith((".", "node_modules"))
        )
        folders[:] = list(wanted) if inner.count("/") < 3 else []
        yield from (f"{inner}/{name}".lstrip("/") for name in names)
