"""Audit one plan against everything that a dialog can see."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from mesh import __version__
from mesh.embedder.extra import why_no_model
from mesh.extensions.audit import sources
from mesh.extensions.audit.findings import Audited, audit_tasks
from mesh.extensions.audit.index import StatementIndex
from mesh.extensions.audit.locks import LOCK_NAME, LockedFile, check_lock
from mesh.extensions.audit.plans import Task, tasks_in
from mesh.extensions.audit.statements import Source
from mesh.extensions.common.text_vectors import Vectors
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.hashing import short_hash
from scanner.settings import Limits

_MOST_TASKS = 500


@dataclass(frozen=True, slots=True)
class Audit:
    tasks: list[Audited]
    locked: list[LockedFile]
    problems: list[str]
    reason: str | None
    """Why only words were compared."""


def tasks_of(name: str, text: str) -> list[Task]:
    tasks = tasks_in(text)
    if not tasks:
        raise BadInput(f'{name}: the plan has no tasks. List them, like "- Add a login page".')
    if len(tasks) > _MOST_TASKS:
        raise BadInput(f"{name}: the plan has over {_MOST_TASKS} tasks. Split it.")
    return tasks


def audit_plan(workspace: Workspace, dialog: Dialog, text: str, file: str | None) -> Audit:
    """Find the evidence on each task of a plan. ``file`` is where the plan is kept, if anywhere."""
    tasks, settings = tasks_of(file or "stdin", text), workspace.settings_for(dialog)
    names = sources.file_names(dialog.checkout)
    locked, problems = _check_locks(dialog.checkout, names, settings.limits)
    files = sources.files_to_search(workspace, dialog, names)
    for copy in list(sources.copies_of(text, file, files, settings.limits)):
        del files[copy]
    contracts = sorted(sources.contracts_of(workspace, dialog), key=lambda s: not s.is_owed)
    vectors = Vectors(workspace.home, settings.recall.model)
    path = workspace.home.cache / "audit" / f"{short_hash(dialog.checkout, length=16)}.sqlite"
    with contextlib.closing(StatementIndex(path)) as index:
        index.update(
            dict(_stamps(files)),
            lambda f: sources.read_statements(f, files[f], dialog.checkout, settings.limits),
        )
        if not why_no_model(settings.recall):
            # This takes numpy, which only the `recall` extra brings.
            from mesh.extensions.audit.meaning import Meaning, NoModel

            with contextlib.suppress(NoModel):
                audited = audit_tasks(tasks, index, contracts, locked, partial(Meaning, vectors))
                return Audit(audited, locked, problems, None)
        audited = audit_tasks(tasks, index, contracts, locked, None)
    return Audit(audited, locked, problems, vectors.why_not())


def _stamps(files: dict[str, Source]) -> Iterator[tuple[str, str]]:
    for file, source in files.items():
        with contextlib.suppress(OSError):
            status = os.stat(file)
            yield file, f"{__version__} {source} {status.st_size} {status.st_ctime_ns}"


def _check_locks(
    checkout: str, names: list[str], limits: Limits
) -> tuple[list[LockedFile], list[str]]:
    locked, problems = [], []
    found = (name for name in names if os.path.basename(name).lower() == LOCK_NAME)
    for lock in (os.path.join(checkout, name) for name in sorted({LOCK_NAME, *found})):
        try:
            locked += check_lock(lock, limits) if os.path.exists(lock) else []
        except BadInput as error:
            problems.append(str(error))
    return locked, problems
