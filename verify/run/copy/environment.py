"""The variables that a run sees."""

import json
import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.shims import PROBES, write_shims
from verify.runners import RUNNERS
from verify.settings import VerifySettings

_INHERITED = (
    "PATH HOME USER LOGNAME LANG LC_* TZ TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME "
    "SSL_CERT_FILE SSL_CERT_DIR LD_LIBRARY_PATH ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR"
)
_FOR_INSTALLERS = (
    "PIP_* UV_INDEX* UV_DEFAULT_INDEX UV_NATIVE_TLS REQUESTS_CA_BUNDLE HTTP_PROXY HTTPS_PROXY "
    "NO_PROXY"
)


def inherited(
    environ: Mapping[str, str], settings: VerifySettings, installs: bool
) -> dict[str, str]:
    """The allow-listed part of ``environ``, with the verifier's own variables."""
    patterns = [*_INHERITED.split(), *settings.pass_env]
    for runner in RUNNERS:
        patterns += runner.inherits.split()
    if installs:
        patterns += _FOR_INSTALLERS.split()
    names = set(patterns)
    wildcards = [pattern for pattern in patterns if not pattern.isidentifier()]
    kept = {
        name: value
        for name, value in environ.items()
        if name in names or any(fnmatchcase(name, pattern) for pattern in wildcards)
    }
    return {"PATH": os.defpath} | kept | settings.env


def for_step(
    variables: Mapping[str, str], copy: CleanCopy, venv: Path | None, cwd: Path, installs: bool
) -> dict[str, str]:
    """Add what points tools at the copy, keeps them from installing, and loads the probes."""
    env: dict[str, str] = {}
    places = {"scratch": copy.scratch, "reports": copy.reports, "probes": PROBES}
    for runner in RUNNERS:
        env |= {name: value.format_map(places) for name, value in runner.environment.items()}
    if installs:
        del env["UV_NO_SYNC"], env["UV_OFFLINE"]
        # A `uv sync` must not go through the overlay's links into the user's environment.
        env["UV_PROJECT_ENVIRONMENT"] = str(copy.scratch / "synced")
    elif venv:
        env |= {"VIRTUAL_ENV": str(venv), "UV_PROJECT_ENVIRONMENT": str(venv)}
    env |= variables
    path = _path(env["PATH"], copy, venv, cwd)
    env |= {"PWD": str(cwd), "PATH": os.pathsep.join([str(write_shims(copy, path)), path])}
    return env | _probe_variables(env, copy)


def _path(users: str, copy: CleanCopy, venv: Path | None, cwd: Path) -> str:
    folders = [str(venv / "bin")] if venv else []
    for folder in filter(os.path.isabs, users.split(os.pathsep)):
        moved = copy.moved(Path(folder))
        folders.append(str(moved) if moved and moved.is_dir() else folder)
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
