"""The variables that a run sees."""

import json
import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.shims import PROBES, keep_python_probes, write_shims
from verify.runners import RUNNERS
from verify.settings import VerifySettings

_INHERITED = (
    "PATH HOME USER LOGNAME LANG LC_* TZ TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME "
    "SSL_CERT_FILE SSL_CERT_DIR LD_LIBRARY_PATH DYLD_* ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR"
)
_FOR_INSTALLERS = (
    "PIP_* UV_INDEX* UV_DEFAULT_INDEX UV_NATIVE_TLS REQUESTS_CA_BUNDLE HTTP_PROXY HTTPS_PROXY "
    "NO_PROXY"
)
# These describe a terminal, a login or a checkout, or we set them ourselves.
_OF_THE_SESSION = (
    "_ PWD OLDPWD SHLVL SHELLOPTS BASH* UID EUID PPID PS? TERM* COLUMNS LINES *COLOR* TMUX* "
    "SSH_* GPG_* DBUS_* XDG_SESSION_* *DISPLAY WINDOWID VSCODE_* ITERM_* DIRENV_* GIT_* MESH_* "
    "CLAUDE* CODEX* GEMINI* ANTHROPIC* OPENAI* VIRTUAL_ENV* PYTEST_CURRENT_TEST PYTEST_XDIST_* "
    "GOCACHE CARGO_TARGET_DIR"
)
_CREDENTIAL = r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|CREDENTIALS?)S?(?:_|$)|PASSWORD"


def inherited(
    environ: Mapping[str, str], settings: VerifySettings, installs: bool, reaches_services: bool
) -> dict[str, str]:
    """Return the part of ``environ`` that a run gets, with the verifier's own variables.

    Any variable may be the one that points the tests away from real data. So a run that can reach
    such data gets them all, but for credentials.
    """
    kept = _matching(environ, [*_for_tools(), *settings.pass_env])
    if installs:
        kept |= for_installers(environ)
    if reaches_services:
        kept |= for_services(environ)
    return {"PATH": os.defpath} | kept | settings.env


def for_services(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that only a run gets which can reach services."""
    others = _matching(environ, [*_OF_THE_SESSION.split(), *_for_tools()])
    return {
        name: value
        for name, value in environ.items()
        if name not in others and not is_credential_variable(name)
    }


def is_credential_variable(name: str) -> bool:
    return re.search(_CREDENTIAL, name.upper()) is not None


def _for_tools() -> list[str]:
    return " ".join([_INHERITED, *(runner.inherits for runner in RUNNERS)]).split()


def for_installers(environ: Mapping[str, str]) -> dict[str, str]:
    return _matching(environ, _FOR_INSTALLERS.split())


def _matching(environ: Mapping[str, str], patterns: list[str]) -> dict[str, str]:
    names = set(patterns)
    wildcards = [pattern for pattern in patterns if not pattern.isidentifier()]
    return {
        name: value
        for name, value in environ.items()
        if name in names or any(fnmatchcase(name, pattern) for pattern in wildcards)
    }


def for_compiler(variables: Mapping[str, str], copy: CleanCopy) -> dict[str, str]:
    """Return the variables of a command that must start none of the project's own programs."""
    folders = filter(os.path.isabs, variables["PATH"].split(os.pathsep))
    path = os.pathsep.join(folder for folder in folders if not copy.moved(Path(folder)))
    return _of_runners(copy) | dict(variables) | {"PATH": path}


def _of_runners(copy: CleanCopy) -> dict[str, str]:
    places = {"scratch": copy.scratch, "reports": copy.reports, "probes": PROBES}
    env: dict[str, str] = {}
    for runner in RUNNERS:
        env |= {name: value.format_map(places) for name, value in runner.environment.items()}
    return env


def for_step(
    variables: Mapping[str, str], copy: CleanCopy, venv: Path | None, cwd: Path, installs: bool
) -> dict[str, str]:
    """Add what points tools at the copy, keeps them from installing, and loads the probes."""
    env = _of_runners(copy)
    if installs:
        del env["UV_NO_SYNC"], env["UV_OFFLINE"]
        # A `uv sync` must not go through the overlay's links into the user's environment.
        env["UV_PROJECT_ENVIRONMENT"] = str(copy.scratch / "synced")
    elif venv:
        env |= {"VIRTUAL_ENV": str(venv), "UV_PROJECT_ENVIRONMENT": str(venv)}
    env |= variables
    path = _path(env["PATH"], copy, venv, cwd)
    if venv is None:
        keep_python_probes(copy, path)
    env |= {"PWD": str(cwd), "PATH": os.pathsep.join([str(write_shims(copy, path)), path])}
    return env | _probe_variables(env, copy)


def _path(users: str, copy: CleanCopy, venv: Path | None, cwd: Path) -> str:
    folders = [str(venv / "bin")] if venv else []
    for folder in filter(os.path.isabs, users.split(os.pathsep)):
        moved = copy.moved(Path(folder))
        if moved:
            folders.append(str(moved))
        # The copy has no tool that Git ignores, though a build may make it there.
        if not (moved and any(moved.glob("*"))):
            folders.append(folder)
    for parent in (cwd, *cwd.parents):
        if parent.is_relative_to(copy.root):
            folders += [str(parent / "node_modules/.bin"), str(parent / "vendor/bin")]
    # A project's own jest goes before a global one.
    folders.sort(key=lambda folder: not folder.startswith(str(copy.scratch)))
    return os.pathsep.join(folders)


def _probe_variables(env: Mapping[str, str], copy: CleanCopy) -> dict[str, str]:
    places = {
        "scratch": str(copy.scratch),
        "copy": str(copy.root),
        "originals": [str(original) for original in copy.originals],
    }
    python_path = copy.rewritten(env.get("PYTHONPATH", ""))
    node_probe = json.dumps(str(PROBES / "node.cjs"), ensure_ascii=False)
    return {
        "MESH_REPORTS": str(copy.reports),
        "MESH_PLACES": json.dumps(places),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(PROBES / "python"), python_path])),
        "PYTEST_PLUGINS": ",".join(filter(None, ["mesh_pytest", env.get("PYTEST_PLUGINS")])),
        "NODE_OPTIONS": f"{env.get('NODE_OPTIONS', '')} --require {node_probe}".strip(),
    }
