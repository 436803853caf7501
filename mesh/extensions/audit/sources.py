"""Where an audit looks, and how each kind of file is read."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from mesh.agents import AGENTS, HIDDEN_FOLDERS
from mesh.extensions.audit.code import statements_in_code
from mesh.extensions.audit.state import Plans
from mesh.extensions.audit.statements import STATEMENT_CHARS, Source, Statement, statements_in
from mesh.search.scope import scope_of
from mesh.workspace import Workspace
from mesh.workspace.watched import IN_CHECKOUT
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.git import git
from scanner.notes.note import read_note, read_text
from scanner.problems import Unreadable
from scanner.settings import Limits
from scanner.text.secrets import mask

_CODE = """.py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .go .rs .java .kt .scala .swift .cs .c .h
    .cc .cpp .hpp .rb .php .ex .lua .dart .sh .bash .sql .tf .yml .yaml"""
_PROSE = (".md", ".markdown", ".mdx", ".rst")
_READ = (*_PROSE, *_CODE.split())
_NOT_OURS = ("node_modules", "vendor", "third_party", "__pycache__", ".venv", "venv", ".git")
_PLAN = r"(?i)(?:^|[/_. -])plans?(?:[/_. -]|$)"
_PATH = r"(?<![\w:/.-])/?(?:[\w.-]++/)++[\w-]++(?:\.\w++)++"
_NOT_THE_PROJECTS = (*(f"{name}/" for name in HIDDEN_FOLDERS), *IN_CHECKOUT)
_MOST_FILES = 20_000


def file_names(checkout: str) -> list[str]:
    """List a checkout's own files: those that git knows or would add, else all."""
    try:
        listed = git(Path(checkout), os.environ, "ls-files", "-zco", "--exclude-standard")
        names: Iterator[str] = iter(filter(None, listed.split("\0")))
    except OSError:
        names = _walk(checkout)
    return list(islice((n for n in names if set(n.split("/")).isdisjoint(_NOT_OURS)), _MOST_FILES))


def files_to_search(workspace: Workspace, dialog: Dialog, names: list[str]) -> dict[str, Source]:
    """Return the files that may hold evidence, each with its kind.

    ``names`` are the checkout's files.
    """
    files: dict[str, Source] = {}
    for name in names:
        if name.lower().endswith(_READ) and not name.startswith(_NOT_THE_PROJECTS):
            is_plan = name.endswith(".md") and re.search(_PLAN, name)
            files[f"{dialog.checkout}/{name}"] = "plan" if is_plan else "file"
    files |= dict.fromkeys(_notes(workspace, dialog), "memory")
    files |= dict.fromkeys(_agents_plans(workspace, dialog, names), "plan")
    for agent in AGENTS.values():
        files.update(agent.extensions(workspace.home, [dialog.project, dialog.checkout]))
    return files


def copies_of(
    plan: str, file: str | None, files: Mapping[str, Source], limits: Limits
) -> Iterator[str]:
    """Yield the files that hold this very plan.

    A plan is no evidence against itself, under whatever name it has been saved.
    """
    for other, source in files.items():
        with contextlib.suppress(FileNotFoundError, Unreadable):
            if other == file or (
                source == "plan" and read_text(other, limits)[0].split() == plan.split()
            ):
                yield other


def read_statements(file: str, source: Source, checkout: str, limits: Limits) -> list[Statement]:
    if source == "file" and os.path.islink(file):
        return []
    try:
        text = mask(read_text(file, limits)[0])
        if not file.lower().endswith(_PROSE):
            return list(statements_in_code(file, os.path.relpath(file, checkout), text))
        note = read_note(file, checkout, limits, lambda *_: ([], []))
    except (FileNotFoundError, Unreadable):
        return []
    # A contract counts as it stands now, and not as one of its notes left it.
    is_request = note.entries or note.address
    return [] if is_request else list(statements_in(source, file, text, note.fields))


def contracts_of(workspace: Workspace, dialog: Dialog) -> Iterator[Statement]:
    """Yield what any dialog of the group has delivered, and what the others still owe."""
    for contract in workspace.state.contracts.values():
        parties = [p for p in (contract.asker, contract.opener, *contract.owed_by) if p]
        is_visible = any(p.group == dialog.group for p in parties) if parties else not dialog.group
        is_theirs = contract.is_open and contract.owed_by[:1] != (dialog,)
        if (
            is_visible
            and contract.deliverable
            and (is_theirs or contract.status is Status.CONSUMED)
        ):
            yield _statement(contract)


def _statement(contract: Contract) -> Statement:
    text = contract.deliverable[:STATEMENT_CHARS]
    said = Statement("contract", contract.file, contract.line, text, is_headline=True)
    owes = "owed" if contract.is_open else "delivered"
    remark = f"{contract.id}, {owes} by {contract.receiver}"
    return replace(said, remark=remark, is_owed=contract.is_open)


def _notes(workspace: Workspace, dialog: Dialog) -> Iterator[str]:
    scope = scope_of(workspace, dialog)
    for folder in workspace.folders():
        if scope.folders is None or folder.path in scope.folders:
            yield from (file for file, _ in folder.walk())


def _agents_plans(workspace: Workspace, dialog: Dialog, names: list[str]) -> Iterator[str]:
    """Yield this project's plans among those that the agents keep.

    An agent keeps all projects' plans in one folder. One we never saw goes by its paths.
    """
    projects = workspace.state.extensions.folded(Plans).projects
    ours = {*names, *(f"{dialog.checkout}/{name}" for name in names)}
    for file in chain.from_iterable(a.shared_plans(workspace.home) for a in AGENTS.values()):
        if file not in projects:
            with contextlib.suppress(FileNotFoundError, Unreadable):
                paths = set(re.findall(_PATH, read_text(file, workspace.settings.limits)[0]))
                if paths & ours or not (paths or dialog.group):
                    yield file
        elif projects[file] == dialog.project:
            yield file


def _walk(checkout: str) -> Iterator[str]:
    for folder, inner, names in os.walk(checkout):
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _NOT_OURS)
        yield from (os.path.relpath(os.path.join(folder, name), checkout) for name in sorted(names))
