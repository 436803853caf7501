"""Everything that could not be read or delivered, and whose it is to fix."""

import os
from collections.abc import Iterable, Iterator

from mesh.briefing.mandates import project_asked
from mesh.runtime.sessions import live_sessions
from mesh.settings import config
from mesh.sync.outcome import sync_problems
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import PERSON, Viewer
from scanner.notes.catalog import Mark
from scanner.problems import Problem, Reason

Owned = tuple[Problem, Dialog | None]


def undismissed(workspace: Workspace, problems: list[Problem], who: str | None) -> list[Problem]:
    """Leave out what was dismissed under the id that it had in format version 1."""
    deliveries, moment = workspace.state.deliveries, now()
    return [p for p in problems if not deliveries.is_silenced(p.first_id, who, moment)]


def all_problems(workspace: Workspace, viewer: Viewer = PERSON) -> list[Problem]:
    state = workspace.state
    owned = [
        *_in_notes(workspace),
        *_unaddressed(workspace, state.current_contracts()),
        *_unopened(workspace),
    ]
    problems = [
        problem
        for problem, owner in owned
        if viewer.sees(owner) and not (owner and owner.id in state.forgotten)
    ]
    projects = (dialog.project for dialog in workspace.dialogs if viewer.sees(dialog))
    for project in (None, *dict.fromkeys(projects)):
        problems += _in_settings(workspace, project)
    problems += workspace.journal.problems + visible_to(viewer, workspace, sync_problems(workspace))
    return list(dict.fromkeys(problems))


def visible_to(viewer: Viewer, workspace: Workspace, problems: list[Problem]) -> list[Problem]:
    """Leave out the problems of files that lie in another group's folders."""
    owners = (workspace.state.directory.enclosing(problem.file) for problem in problems)
    return [p for p, owner in zip(problems, owners, strict=True) if not owner or viewer.sees(owner)]


def problems_of(workspace: Workspace, dialog: Dialog) -> list[Problem]:
    contracts = workspace.state.contracts_near(dialog)
    owned = [*_in_notes(workspace), *_unaddressed(workspace, contracts)]
    owned += _unopened(workspace, dialog)
    own = [problem for problem, owner in owned if owner == dialog]
    return undismissed(workspace, own, dialog.id)


def undeliverable(workspace: Workspace, name: str, sender: Dialog | None) -> str | None:
    """Say why mail for ``name`` will have to wait, if it will."""
    dialog = workspace.state.directory.reachable(name, sender)
    if dialog is None:
        return workspace.state.directory.nobody(name, sender, _memory_folders(workspace))
    if dialog.id in workspace.state.forgotten:
        return f"{dialog.name} was forgotten, so its mail waits unseen until it has a session."
    if not dialog.host and not os.path.isdir(dialog.checkout):
        return f"{dialog.name}'s checkout {dialog.checkout} is gone, so its mail waits."
    return None


def unattended(workspace: Workspace, name: str) -> str | None:
    """Say so if nobody is there to read mail for ``name``."""
    directory = workspace.state.directory
    readers = {dialog.id for dialog in directory.answering_to(name, None) if not dialog.host}
    if not readers or any(session.dialog in readers for session in live_sessions(workspace.home)):
        return None
    return f"{name} has no session, so this waits. The person can start one: `mesh start {name}`."


def _memory_folders(workspace: Workspace) -> list[str]:
    return [folder.path for folder in workspace.folders() if not folder.is_checkout]


def _in_notes(workspace: Workspace) -> Iterator[Owned]:
    for note in workspace.catalog.marked(Mark.PROBLEMS):
        author = workspace.state.author(note.file, note.folder)
        yield from ((problem, author) for problem in note.problems)


def _unaddressed(workspace: Workspace, contracts: Iterable[Contract]) -> Iterator[Owned]:
    state = workspace.state
    lost: list[tuple[str, int | None, str, Dialog | None]] = []
    for contract in (contract for contract in contracts if contract.is_open):
        sender = contract.asker or contract.opener
        for party in (contract.giver, contract.receiver):
            is_to_be_made = party == contract.receiver and project_asked(workspace, party, sender)
            if not (state.directory.reachable(party, sender) or is_to_be_made):
                lost.append((contract.file, contract.line, party, sender))
    for message in state.messages.values():
        # Renaming the note is how a mistyped party is fixed.
        if (route := state.route(message)).unknown and os.path.exists(message.file):
            lost.append((message.file, None, route.unknown or "", route.origin))
    folders = _memory_folders(workspace) if lost else []
    explained: dict[tuple[str, Dialog | None], str] = {}
    for file, line, party, sender in lost:
        if (party, sender) not in explained:
            explained[party, sender] = state.directory.nobody(party, sender, folders)
        yield Problem(file, line, explained[party, sender], Reason.NO_SUCH_DIALOG, party), sender


def _unopened(workspace: Workspace, dialog: Dialog | None = None) -> Iterator[Owned]:
    """Find records of contracts that no note opens, which a mistyped id leaves behind."""
    state = workspace.state
    for key in sorted(state.unopened):
        step = state.steps[key][-1]
        author = state.author(step.file, step.folder)
        note = workspace.catalog.note(step.file) if dialog in (None, author) else None
        if note and any(entry.id.lower() == key for entry in note.entries):
            message = (
                f"no note opens {step.contract}. Give it `giver` and `receiver`, or fix the id."
            )
            yield Problem(step.file, step.line, message, Reason.UNOPENED, key), author


def _in_settings(workspace: Workspace, project: str | None) -> Iterator[Problem]:
    source = workspace.source(project)
    yield from source.problems
    if (notify := source.values.get("delivery.notify")) and not _is_command(notify[0]):
        advice = 'Write it as a list, like ["notify-send", "Dialog Mesh"].'
        message = f'delivery.notify: there is no command "{notify[0]}". {advice}'
        yield Problem(str(workspace.home.config), None, message, Reason.SETTING, notify[0])
    for edit in workspace.unconfirmed_guards(project or ""):
        message = (
            f"an agent weakened {edit.setting}, which doesn't count. `mesh trust` confirms it."
        )
        file = f"{project}/{config.PROJECT_FILE}"
        yield Problem(file, None, message, Reason.UNTRUSTED_SETTING, edit.setting)
    if project in workspace.state.evidence.trust and workspace.awaits_trust(project):
        message = "what it says about running commands has changed. `mesh trust` applies it."
        yield Problem(f"{project}/{config.PROJECT_FILE}", None, message, Reason.UNTRUSTED_SETTING)


def _is_command(name: str) -> bool:
    from shutil import which

    return which(os.path.expanduser(name)) is not None
