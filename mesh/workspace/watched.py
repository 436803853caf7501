"""Which folders hold notes, and how their notes are read."""

import os
from collections.abc import Iterable
from dataclasses import astuple
from pathlib import Path

from mesh import __version__
from mesh.agents import AGENTS
from mesh.runtime.home import Home
from mesh.settings import config
from mesh.settings.sections import Settings
from scanner.dialogs.directory import Dialog, Directory
from scanner.errors import BadInput
from scanner.hashing import short_hash
from scanner.notes.folders import HANDOFF_FOLDERS, Folder
from scanner.notes.note import Note, read_note
from scanner.problems import Unreadable
from scanner.proofs import Claim, Fact
from scanner.settings import Limits

IN_CHECKOUT = (
    *(folder for agent in AGENTS.values() for folder in agent.notes_in_checkout),
    ".agents/.engram",
)


class Reader:
    """Reads notes for the catalog. A new `edition` makes the catalog read them all again."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.edition = short_hash(__version__, astuple(limits), length=4)

    def __call__(self, file: str, folder: str) -> Note:
        return read_note(file, folder, self._limits, self._claims, _is_check, _facts)

    def skim(self, file: str, folder: str) -> Note:
        """Read all but the claims and facts in its prose, which take four fifths of the time."""
        return read_note(file, folder, self._limits, self._declared_claims, _is_check)

    def _declared_claims(self, _: str, declared: object) -> tuple[list[Claim], list[Unreadable]]:
        return self._claims("", declared) if declared else ([], [])

    def _claims(self, text: str, declared: object) -> tuple[list[Claim], list[Unreadable]]:
        from verify.claims.declared import declared_claims
        from verify.claims.prose import find_claims

        most = self._limits.claims_per_note
        claims, problems = declared_claims(declared) if declared else ([], [])
        try:
            # The body often repeats in prose what the frontmatter declares.
            said = {claim.text for claim in claims}
            claims += [claim for claim in find_claims(text, most) if claim.text not in said]
            is_too_many = len(claims) > most
        except BadInput:
            is_too_many = True
        if is_too_many:
            return [], [Unreadable(1, f"over {most:,} claims (limits.claims_per_note). Split it.")]
        return claims, [Unreadable(line, message) for line, message in problems]


def _facts(text: str) -> list[Fact]:
    from verify.facts.find_facts import find_facts

    return find_facts(text)


def _is_check(command: str) -> bool:
    from verify.commands.kinds import kinds_of_line

    return bool(kinds_of_line(command[:1000]))


def not_in_tree(
    home: Home, settings: Settings, directory: Directory, checkout: str
) -> tuple[Path, ...]:
    """Return the folders of notes and state and the agents' own files, inside ``checkout``."""
    dialog = directory.at(checkout)
    folders = [f.path for f in folders_of(dialog) if not f.is_checkout] if dialog else []
    folders += [*shared_folders(home, settings), str(home.root)]
    usual = [*IN_CHECKOUT, *(name for agent in AGENTS.values() for name in agent.not_in_tree)]
    folders += [os.path.join(checkout, name) for name in usual]
    return tuple(Path(f) for f in dict.fromkeys(folders) if f.startswith(checkout + os.sep))


def folders_of(dialog: Dialog) -> list[Folder]:
    """Return the folders of one dialog, whether they exist yet or not."""
    checkout = Path(dialog.checkout)
    own = config.read_source(checkout / config.PROJECT_FILE, project=True).values
    names = (*IN_CHECKOUT, *own.get("watch.folders", ()))
    paths = [os.path.realpath(checkout / name) for name in names]
    # A repository must not get the rest of the disk read by naming or linking it.
    inside = [path for path in paths if Path(path).is_relative_to(checkout)]
    return [*handoff_folders(dialog.checkout), *map(Folder, (*dialog.memory, *inside))]


def handoff_folders(checkout: str) -> list[Folder]:
    inner = [os.path.join(checkout, name) for name in HANDOFF_FOLDERS]
    return [Folder(path, True) for path in (checkout, *inner) if not os.path.islink(path)]


def watched_folders(home: Home, settings: Settings, dialogs: Iterable[Dialog]) -> list[Folder]:
    return [f for f in possible_folders(home, settings, dialogs) if os.path.isdir(f.path)]


def possible_folders(home: Home, settings: Settings, dialogs: Iterable[Dialog]) -> list[Folder]:
    present = (d for d in dialogs if d.is_main or os.path.isdir(d.checkout))
    folders = {folder for dialog in present for folder in folders_of(dialog)}
    paths = [folder for agent in AGENTS.values() for folder in agent.memory_folders(home)]
    paths += [home.said, *map(Path, shared_folders(home, settings))]
    return sorted(folders | {Folder(os.path.realpath(p)) for p in paths if os.path.isdir(p)})


def landmarks(home: Home, settings: Settings, dialogs: list[Dialog]) -> set[str]:
    """Return the paths whose mtime changes when a watched folder appears or goes."""
    paths = {str(path) for agent in AGENTS.values() for path in agent.landmarks(home)}
    for dialog in dialogs:
        if dialog.is_main or os.path.isdir(dialog.checkout):
            paths.add(os.path.join(dialog.checkout, config.PROJECT_FILE))
        else:
            # The worktree may be made again.
            paths.add(os.path.dirname(dialog.checkout))
    for folder in possible_folders(home, settings, dialogs):
        if folder.is_checkout:
            paths.add(folder.path)
        else:
            paths.add(os.path.dirname(folder.path))
    return paths


def shared_folders(home: Home, settings: Settings) -> list[str]:
    """Return the folders that the user added for every project."""
    return [os.path.realpath(home.root / os.path.expanduser(f)) for f in settings.watch.folders]
