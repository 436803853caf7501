"""A claim as filed: who made it, in which checkout, and under which id."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash
from scanner.journal.records import ObservedRun
from scanner.notes.note import Note
from scanner.proofs import Claim
from scanner.text.secrets import MASK

_MANIFEST = (
    r"package\.json|pyproject\.toml|setup\.py|requirements\.txt|manage\.py|Cargo\.toml|go\.mod"
    r"|pom\.xml|build\.gradle(?:\.kts)?|pubspec\.yaml|Gemfile|composer\.json|mix\.exs|Makefile"
    r"|Package\.swift|.*\.sln"
)


@dataclass(frozen=True, slots=True)
class NoteClaim:
    id: str
    claim: Claim
    file: str | None
    dialog: Dialog | None
    place: Place | None
    """Where it runs; nowhere while no session has been seen in the note's project."""
    contracts: tuple[str, ...] = ()
    written: float = 0.0


def claims_in(workspace: Workspace, note: Note) -> list[NoteClaim]:
    author = workspace.state.author(note.file, note.folder) if note.claims else None
    place = Place(author.checkout, author.project) if author else None
    return file_claims(note, author, place)


def file_claims(note: Note, dialog: Dialog | None, place: Place | None) -> list[NoteClaim]:
    maker = dialog.id if dialog else place.checkout if place else note.folder
    path = os.path.relpath(note.file, note.folder) if note.claims else ""
    filed: dict[str, NoteClaim] = {}
    for claim in note.claims:
        terms = (claim.text, claim.command, claim.claimed, claim.cwd, claim.commit)
        identity = (maker, path, *terms, claim.min_coverage)
        claim_id = f"clm_{short_hash(*identity, length=10)}"
        # Stored ids were made without the kind, so only a sentence's further checks add theirs.
        if claim_id in filed and filed[claim_id].claim.kind != claim.kind:
            claim_id = f"clm_{short_hash(*identity, claim.kind, length=10)}"
        entry = NoteClaim(claim_id, claim, note.file, dialog, place, note.mentions, note.modified)
        filed.setdefault(claim_id, entry)
    return list(filed.values())


def all_claims(workspace: Workspace) -> list[NoteClaim]:
    notes = workspace.notes_with_claims()
    return [filed for note in notes for filed in claims_in(workspace, note)]


def find_claim(workspace: Workspace, claim_id: str, file: str | None) -> NoteClaim | None:
    """Return the claim if ``file`` still makes it."""
    note = workspace.note_in_full(file) if file else None
    return next((f for f in claims_in(workspace, note) if f.id == claim_id), None) if note else None


def with_command(workspace: Workspace, filed: NoteClaim) -> Claim:
    """Lend a claim that names no command the last one its session ran, else the project's."""
    from verify.commands.grammar import is_plain

    claim = filed.claim
    if claim.command:
        return _in_its_folder(workspace, filed)
    settings = workspace.settings_of(filed.place.project if filed.place else None).verify
    checkout = Path(filed.place.checkout) if filed.place else None
    configured = settings.commands.get(claim.kind)
    earlier = [ran for ran in _ran_before(workspace, filed) if MASK not in ran.command]
    # A line for a shell may do more than check, so it is the last choice.
    choices = [r for r in earlier if is_plain(r.command, checkout) or r.command in settings.allow]
    if not configured and settings.sandbox != "off":
        choices += earlier
    for ran in choices:
        if _is_wide_enough(ran, claim, checkout):
            return replace(claim, command=ran.command, cwd=ran.cwd)
    if filed.place and filed.file and Path(filed.file).is_relative_to(workspace.home.said):
        # Nobody can be asked to name the command of a chat message.
        return replace(claim, command=usual_check(workspace, filed.place, claim.kind))
    return replace(claim, command=configured)


def _is_wide_enough(ran: ObservedRun, claim: Claim, checkout: Path | None) -> bool:
    """A run of some tests can't stand for "all tests pass"."""
    from verify.backing import is_about_all, runs_the_files_named
    from verify.commands.selection import selections
    from verify.files.tree import list_tree

    chosen = selections(ran.command, claim.kind, ran.cwd, str(checkout))
    if any(one.is_whole for one in chosen):
        return True
    files = list_tree(checkout, os.environ).files if checkout and checkout.is_dir() else []
    if not is_about_all(claim):
        return runs_the_files_named(claim, chosen, files)
    return any(one.widened(claim.kind, files).is_whole for one in chosen)


def trees_seen_passing(workspace: Workspace, place: Place, claim: Claim) -> frozenset[str]:
    """Return the trees on which a session in ``place`` last ran the claim's command and passed."""
    evidence = workspace.state.evidence
    dialogs = [dialog for dialog in workspace.state.directory if dialog.checkout == place.checkout]
    observed_runs = [ran for dialog in dialogs for ran in evidence.observed_runs.get(dialog.id, ())]
    if not observed_runs or not claim.command:
        return frozenset()
    from verify.observed import observe

    seen = observe(claim.command, "", True)
    latest: dict[str, bool] = {}
    for ran in sorted(observed_runs, key=lambda ran: ran.at):
        # A line in which only some checks passed is recorded again, with just their kinds.
        is_same = seen and (ran.command, ran.kinds) == (seen.command, seen.kinds)
        if is_same and ran.tree and not ran.checkout and ran.cwd == claim.cwd:
            latest[ran.tree] = ran.passed
    return frozenset(tree for tree, has_passed in latest.items() if has_passed)


def _in_its_folder(workspace: Workspace, filed: NoteClaim) -> Claim:
    """Notes leave out the `cd`. If the session only ever ran the command in one place, go there."""
    claim, ways = filed.claim, set()
    for ran in () if claim.cwd or claim.is_check else _ran_before(workspace, filed):
        first, _, rest = ran.command.partition(" && ")
        if claim.command == (rest if first.startswith("cd ") else ran.command):
            ways.add((ran.command, ran.cwd))
    if len(ways) != 1:
        return claim
    command, cwd = ways.pop()
    return replace(claim, command=command, cwd=cwd, beside=None)


def doubt_about_folder(claim: Claim, place: Place | None) -> str | None:
    """Say why we can't tell where the command ran, if the claim names an inner project."""
    if not claim.beside or not place or not os.path.isdir(place.checkout):
        return None
    from verify.files.tree import list_tree

    for file in list_tree(Path(place.checkout), os.environ).files:
        folder, _, name = file.rpartition("/")
        is_named = folder.rpartition("/")[2].lower() in claim.beside.split()
        if is_named and re.fullmatch(_MANIFEST, name):
            advice = f'Write "in `{folder}`" after the command'
            return f"it may have run in {folder} or at the root. {advice}"
    return None


def _ran_before(workspace: Workspace, filed: NoteClaim) -> Iterator[ObservedRun]:
    """The checks of the claim's kind that its session had run, latest first."""
    writer = workspace.state.writers.get(filed.file or "")
    observed_runs = workspace.state.evidence.observed_runs.get(
        filed.dialog.id if filed.dialog else "", ()
    )
    for ran in reversed(observed_runs):
        is_own = not (writer and writer.session) or writer.session == ran.session
        # One Bash call can run the tests and write the note, and we hear of it afterwards.
        is_earlier = (ran.at - timedelta(seconds=5)).timestamp() <= filed.written
        if is_own and is_earlier and not ran.checkout and filed.claim.kind in ran.kinds:
            yield ran
