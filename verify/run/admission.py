"""Decide whether a command may run, and whether in the sandbox."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
from verify.run.sandbox.bubblewrap import NoSandbox, find_bubblewrap
from verify.runners.arguments import Refused
from verify.settings import VerifySettings


@dataclass(frozen=True, slots=True)
class Admitted:
    steps: tuple[Step, ...]
    bubblewrap: str | None = None
    """The program that confines the steps, if they are confined."""
    is_allowed: bool = False
    """The person allowed this exact command."""


def admit(
    command: str,
    settings: VerifySettings,
    environ: Mapping[str, str],
    checkout: Path | None = None,
    cwd: str | None = None,
) -> Admitted:
    """Say how ``command`` runs, or raise `BadInput` with the next step."""
    folder = _starting_folder(command, checkout, cwd)
    is_allowed = False
    try:
        steps = parse(command, settings, checkout, folder)
    except Refused as refused:
        is_allowed = _is_allowed(command, settings)
        if not is_allowed:
            return _in_the_sandbox(command, folder, str(refused), settings, environ, checkout)
        steps = [shell_step("sh", command, folder)]
    if settings.sandbox != "always":
        return Admitted(tuple(steps), None, is_allowed)
    try:
        return Admitted(tuple(steps), find_bubblewrap(environ, checkout), is_allowed)
    except NoSandbox as error:
        raise BadInput(f'verify.sandbox is "always", but {error}. {error.fix}') from None


def confined(
    admitted: Admitted,
    command: str,
    settings: VerifySettings,
    environ: Mapping[str, str],
    checkout: Path,
) -> Admitted:
    """Put a sandboxed agent's command into our sandbox, unless the person has said otherwise."""
    if admitted.bubblewrap or settings.sandbox == "off" or _is_allowed(command, settings):
        return admitted
    try:
        return replace(admitted, bubblewrap=find_bubblewrap(environ, checkout))
    except NoSandbox as error:
        raise BadInput(
            f"it would run a sandboxed agent's code unconfined, since {error}. {error.fix}, or "
            'have the person consent with `mesh trust --allow` or verify.sandbox = "off"'
        ) from None


def _is_allowed(command: str, settings: VerifySettings) -> bool:
    return command.strip() in (allowed.strip() for allowed in settings.allow)


def refusal(
    command: str, settings: VerifySettings, environ: Mapping[str, str], checkout: Path | None = None
) -> str | None:
    """Why ``command`` won't be run, if that is so."""
    try:
        admit(command, settings, environ, checkout)
    except BadInput as error:
        return str(error)
    return None


def _starting_folder(command: str, checkout: Path | None, cwd: str | None) -> str:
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


def _in_the_sandbox(
    command: str,
    folder: str,
    why: str,
    settings: VerifySettings,
    environ: Mapping[str, str],
    checkout: Path | None,
) -> Admitted:
    allow = "have the person add this exact command to verify.allow"
    if settings.sandbox == "off":
        raise BadInput(f"command not allowed: {why}. Name a plain check, or {allow}")
    try:
        bubblewrap = find_bubblewrap(environ, checkout)
    except NoSandbox as error:
        raise BadInput(
            f"command not allowed: {why}. It could run in the sandbox, but {error}. "
            f"{error.fix}, or {allow}"
        ) from None
    # A pager would hide the exit status. Agents write for bash.
    script = re.sub(rf"(?<!\|)\|&? *{PAGER}\s*$", "", command)
    shell = "bash" if shutil.which("bash", path=environ.get("PATH")) else "sh"
    return Admitted((shell_step(shell, script, folder),), bubblewrap)
