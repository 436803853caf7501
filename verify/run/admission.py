"""Decide whether a command may run, and whether in the sandbox."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scanner.errors import BadInput
from scanner.text.secrets import MASK
from verify.commands.grammar import (
    LONGEST,
    PAGER,
    Step,
    change_folder,
    parse,
    relative_to,
    shell_step,
)
from verify.commands.usual import narrows_one_of, usual_commands
from verify.run.request import Consent, Request
from verify.run.sandbox.probe import find_sandbox
from verify.run.sandbox.view import NoSandbox, Sandbox
from verify.runners.arguments import Refused
from verify.runners.tasks import KINDS
from verify.settings import VerifySettings

_ALLOW = "have the person add this exact command to verify.allow"
CHOOSE_OFF = 'let the person choose verify.sandbox = "off"'


@dataclass(frozen=True, slots=True)
class Admitted:
    steps: tuple[Step, ...]
    sandbox: Sandbox | None
    """The one that works here, unless it is switched off."""
    is_confined: bool
    is_allowed: bool
    """The person allowed this exact command."""
    may_experiment: bool
    """We may also run what nobody named, such as a build or the check on broken source."""


def admit(request: Request, settings: VerifySettings, environ: Mapping[str, str]) -> Admitted:
    """Say how ``request`` runs, or raise `BadInput` with the next step."""
    steps, not_plain = _steps(request, environ)
    is_allowed = request.command.strip() in map(str.strip, settings.allow)
    if settings.sandbox == "off":
        _require_fit_for_no_sandbox(request, settings, steps, not_plain, is_allowed)
        return Admitted(steps, None, False, is_allowed, may_experiment=True)
    try:
        sandbox = find_sandbox(environ, request.checkout)
    except NoSandbox as error:
        if settings.sandbox == "always":
            raise BadInput(f'verify.sandbox is "always", but {error}. {error.fix}') from None
        if not _is_persons_own(request, is_allowed, is_plain=not not_plain):
            raise BadInput(f"no sandbox: {error}. {error.fix}, or {CHOOSE_OFF}") from None
        return Admitted(steps, None, False, is_allowed, request.consent is Consent.TO_EXPERIMENTS)
    is_free = is_allowed and settings.sandbox == "auto" and request.is_of_own_files
    return Admitted(steps, sandbox, not is_free, is_allowed, may_experiment=True)


def refusal(request: Request, settings: VerifySettings, environ: Mapping[str, str]) -> str | None:
    """Say why ``request`` won't be run, if that is so."""
    try:
        admit(request, settings, environ)
    except BadInput as error:
        return str(error)
    return None


def _is_persons_own(request: Request, is_allowed: bool, is_plain: bool) -> bool:
    """Whether the person has asked for this very run, which therefore needs no sandbox."""
    if request.consent is Consent.TO_EXPERIMENTS:
        return True
    if request.overlay or request.experiment:
        return False
    if request.consent is Consent.TO_COMMAND or (is_allowed and request.is_of_own_files):
        return True
    return request.consent is Consent.TO_CLAIMS and is_plain and not request.for_sandboxed_agent


def _require_fit_for_no_sandbox(
    request: Request,
    settings: VerifySettings,
    steps: tuple[Step, ...],
    not_plain: str | None,
    is_allowed: bool,
) -> None:
    if request.consent >= Consent.TO_COMMAND:
        return
    if request.for_sandboxed_agent:
        raise BadInput(
            "it would run a sandboxed agent's code unconfined. "
            'Have the person set verify.sandbox to "auto"'
        )
    if is_allowed:
        return
    if not_plain:
        raise BadInput(f"command not allowed: {not_plain}. Name a plain check, or {_ALLOW}")
    if request.consent is Consent.TO_CLAIMS:
        return
    for step in steps:
        known = [*settings.allow, *settings.commands.values()]
        for folder in {request.checkout, request.checkout / step.cwd}:
            known += [command for kind in KINDS for command in usual_commands(folder, kind)]
        if not narrows_one_of(step, known):
            raise BadInput(
                f"command not allowed: `{' '.join(step.argv)}` is none of this project's usual "
                f"checks, and the sandbox is off. Name one of those, or {_ALLOW}"
            )


def _steps(request: Request, environ: Mapping[str, str]) -> tuple[tuple[Step, ...], str | None]:
    """Return the steps and, if they need a shell, why."""
    command, checkout = request.command, request.checkout.absolute()
    folder = _starting_folder(command, checkout, request.cwd)
    try:
        return tuple(parse(command, checkout, folder)), None
    except Refused as refused:
        # A pager would hide the exit status. Agents write for bash.
        script = re.sub(rf"(?<!\|)\|&? *{PAGER}\s*$", "", command)
        shell = "bash" if shutil.which("bash", path=environ.get("PATH")) else "sh"
        return (shell_step(shell, script, folder),), str(refused)


def _starting_folder(command: str, checkout: Path, cwd: str | None) -> str:
    if MASK in command:
        raise BadInput("command not allowed: it held a secret. Put that in verify.env")
    if len(command) > LONGEST or re.search(r"[\0\ud800-\udfff]", command + (cwd or "")):
        raise BadInput("command not allowed: it is too long, or not text. Put it in a script")
    if not command.strip():
        raise BadInput("command not allowed: it is empty. Name a check")
    try:
        return change_folder(".", relative_to(cwd or ".", checkout))
    except Refused as refused:
        raise BadInput(f"command not allowed: {refused}. Correct the claim's cwd") from None
