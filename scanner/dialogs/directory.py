"""Dialogs, and the directory that turns a party's name or a note's folder into one."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from scanner.errors import BadInput

NAME = r"[\w.@-]+"


@dataclass(frozen=True, slots=True)
class Dialog:
    id: str
    name: str
    checkout: str
    project: str
    joined: str
    label: str | None = None
    """The ``MESH_DIALOG`` that sets it apart from the checkout's own dialog."""
    aliases: tuple[str, ...] = ()
    group: str | None = None
    memory: tuple[str, ...] = ()
    """The project's memory folders, the current one first."""
    fingerprint: str | None = None
    host: str | None = None
    """The other host that it is on. Its checkout is then our copy of the notes that it shares."""
    absorbed: tuple[str, ...] = ()
    """The ids of dialogs that turned out to be this one, as after a fresh clone."""

    @property
    def is_main(self) -> bool:
        return self.checkout == self.project and self.label is None


@lru_cache(maxsize=4096)
def party_key(name: str) -> str:
    """Return the form in which party names are compared."""
    key = re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())
    return key.removesuffix("-dialog") or key


def folder_is_named(folder: str, party: str) -> bool:
    """Say whether a memory folder that no session has claimed could be ``party``'s."""
    encoded = party_key(os.path.basename(os.path.dirname(folder)))
    return encoded.endswith("-" + re.sub(r"\W", "-", party_key(party)))


class Directory:
    """The known dialogs, by id, name and folder."""

    def __init__(self, dialogs: Iterable[Dialog] = ()) -> None:
        self._by_id = {dialog.id: dialog for dialog in dialogs}
        self._heirs = {old: dialog for dialog in self for old in dialog.absorbed}
        self._by_name = {
            party_key(alias): d for d in self for alias in (d.id, *d.absorbed, *d.aliases)
        }
        self._by_name |= {party_key(dialog.name): dialog for dialog in self}
        self._by_folder: dict[str, Dialog] = {}
        self._by_project: dict[str, list[Dialog]] = {}
        self._by_place: dict[tuple[str, str | None], Dialog] = {}
        for dialog in self:
            label = dialog.label and party_key(dialog.label)
            self._by_place.setdefault((dialog.checkout, label), dialog)
            self._by_project.setdefault(dialog.project, []).append(dialog)
            if dialog.label is None:
                self._by_folder[dialog.checkout] = dialog
            for folder in dialog.memory if dialog.is_main else ():
                self._by_folder.setdefault(folder, dialog)

    def __iter__(self) -> Iterator[Dialog]:
        return iter(self._by_id.values())

    def get(self, dialog_id: str | None) -> Dialog | None:
        return self._by_id.get(dialog_id or "") or self._heirs.get(dialog_id or "")

    def named(self, name: str) -> Dialog | None:
        return self._by_name.get(party_key(name))

    def require(self, name: str) -> Dialog:
        if dialog := self.named(name):
            return dialog
        raise BadInput(f'no dialog is called "{name}". `mesh status` lists them.')

    def reachable(self, name: str, sender: Dialog | None) -> Dialog | None:
        """Return the dialog called ``name``, unless a group's wall stands in between."""
        dialog = self.named(name)
        return dialog if dialog and dialog.group == (sender and sender.group) else None

    def at(self, checkout: str, label: str | None = None) -> Dialog | None:
        return self._by_place.get((checkout, label and party_key(label)))

    def of_project(self, project: str) -> list[Dialog]:
        return self._by_project.get(project, [])

    def owner(self, folder: str) -> Dialog | None:
        """Return the dialog whose memory folder this is, or whose checkout holds it."""
        if folder in self._by_folder:
            return self._by_folder[folder]
        # A session in the home folder must not come to own every project's memory.
        if os.path.basename(os.path.dirname(os.path.dirname(folder))) == "projects":
            return None
        return self.enclosing(folder)

    def enclosing(self, folder: str) -> Dialog | None:
        while folder not in self._by_folder and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        return self._by_folder.get(folder)

    def addressees(self, name: str, sender: Dialog | None) -> list[Dialog]:
        """Return who gets mail for ``name``: a project's name reaches all its dialogs."""
        return self.answering_to(name, sender) if self.reachable(name, sender) else []

    def answering_to(self, name: str, sender: Dialog | None) -> list[Dialog]:
        """Return the addressees of ``name`` as if there were no groups."""
        dialog = self.named(name)
        if dialog is None or not dialog.is_main:
            return [dialog] if dialog else []
        everyone = sorted(self.of_project(dialog.project), key=lambda other: not other.is_main)
        return [other for other in everyone if other != sender] or [dialog]

    def free_name(self, wanted: str) -> str:
        names = (f"{wanted}-{number}" if number > 1 else wanted for number in range(1, 1 << 30))
        return next(name for name in names if not self.named(name))

    def nobody(self, name: str, sender: Dialog | None, folders: Iterable[str] = ()) -> str:
        """Explain that ``name`` matches nobody, with the nearest names."""
        from difflib import get_close_matches

        if self.named(name):
            return f'"{name}" is in another group, and mail doesn\'t cross groups.'
        names = [dialog.name for dialog in self if dialog.group == (sender and sender.group)]
        near = get_close_matches(party_key(name), names, 3, 0.5)
        for folder in (folder for folder in folders if not self.owner(folder)):
            encoded = os.path.basename(os.path.dirname(folder))
            if folder_is_named(folder, name) or get_close_matches(name, encoded.split("-")[-1:]):
                near.append(f"{encoded} (a memory folder with no session yet)")
        nearest = f" Nearest: {', '.join(near[:4])}." if near else ""
        return f'no dialog is called "{name}", so its mail waits until one is.{nearest}'
