"""Whom a run is for, which decides its variables and what may run without a sandbox."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from mesh.dialogs.caller import Caller
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from verify.run.request import Consent

WAITER = "waiter"
"""The role of a command that waits for the verifier, and lends it its variables."""


@dataclass(frozen=True, slots=True)
class Asker:
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ)
    consent: Consent = Consent.NONE
    is_sandboxed: bool = False
    is_in_project: bool = True
    """Its variables are those of someone who works in the project."""
    contract: str | None = None
    """The one that the run is for."""
    since: float = field(default_factory=time.time)
    """When it asked. A failure from before then doesn't answer it."""


def asker_of(caller: Caller, consent: Consent = Consent.TO_CLAIMS) -> Asker:
    """An agent can't consent for the person."""
    return Asker(os.environ, consent if caller.is_person else Consent.NONE, caller.is_sandboxed)


def asker_in(workspace: Workspace, dialog: Dialog, started_from: str) -> Asker:
    """Borrow the variables of someone who works in ``dialog``, or else in its project.

    Our own are those of whoever started us, in the folder ``started_from``.
    """
    family = workspace.state.directory.of_project(dialog.project)
    lenders = processes.running(workspace.home, WAITER)
    lenders += processes.running(workspace.home, "sidecar")
    for member in (dialog, *family):
        for lender in (one for one in lenders if one.dialog == member.id):
            with suppress(psutil.Error):
                return Asker(_variables_of(workspace, lender))
    is_in_project = any(f"{started_from}/".startswith(f"{one.checkout}/") for one in family)
    return Asker(os.environ, is_in_project=is_in_project)


def _variables_of(workspace: Workspace, lender: processes.Process) -> dict[str, str]:
    environ = psutil.Process(lender.pid).environ()
    for session in live_sessions(workspace.home):
        # A session's tools may have changed since its sidecar started.
        if lender.client and session.client == lender.session and session.tools:
            environ.pop("VIRTUAL_ENV", None)
            environ |= session.tools
    return environ
