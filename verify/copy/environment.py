"""The variables that a run sees."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from verify.copy.clean_copy import CleanCopy
from verify.settings import VerifySettings

_PROBES = Path(__file__).parent.parent / "probes"
_INHERITED = (
    "PATH HOME USER LOGNAME LANG LC_* TZ TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME "
    "SSL_CERT_FILE SSL_CERT_DIR LD_LIBRARY_PATH PKG_CONFIG_PATH CC CXX SDKROOT JAVA_HOME "
    "PYTHONPATH PYENV_ROOT PYENV_VERSION CONDA_PREFIX ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR "
    "NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME GOROOT GOPATH GOCACHE GOMODCACHE CGO_ENABLED "
    "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN"
)
# tox fills its own environments, so it alone is told where packages come from.
_FOR_TOX = "PIP_* UV_INDEX* UV_DEFAULT_INDEX REQUESTS_CA_BUNDLE HTTP_PROXY HTTPS_PROXY NO_PROXY"
_NO_INSTALLS = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PIP_REQUIRE_VIRTUALENV": "1",
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "POETRY_VIRTUALENVS_CREATE": "false",
    "npm_config_offline": "true",
    "npm_config_yes": "false",
    "npm_config_update_notifier": "false",
    "pnpm_config_verify_deps_before_run": "false",
    "npm_config_verify_deps_before_run": "false",
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_AUTO_INSTALL": "0",
}
_RELAYED = {"go": '" test "*', "cargo": '" test "*|" +"*" test "*', "node": '*" --test "*'}
# The table's name depends on which file configures tox.
_THROUGH_TOX = ";".join(
    f"{table}.pass_env+={name}"
    for table in ("testenv", "env_run_base", "tool.tox.env_run_base")
    for name in ("MESH_*", "PYTEST_PLUGINS", "PYTHONPATH")
)


def inherited(environ: Mapping[str, str], settings: VerifySettings, tox: bool) -> dict[str, str]:
    """The allow-listed part of ``environ``, with the verifier's own variables."""
    patterns = [*_INHERITED.split(), *settings.pass_env, *(_FOR_TOX.split() if tox else ())]
    kept = {
        name: value
        for name, value in environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }
    return {"PATH": os.defpath} | kept | settings.env


def for_step(
    variables: Mapping[str, str], room: CleanCopy, venv: Path | None, cwd: Path, coverage: bool
) -> dict[str, str]:
    """Add what points tools at the copy, keeps them from installing, and loads the probes."""
    env = _NO_INSTALLS | dict(variables) | {"PWD": str(cwd)}
    path = [str(venv / "bin")] if venv else []
    for folder in filter(os.path.isabs, env["PATH"].split(os.pathsep)):
        moved = room.moved(Path(folder))
        path.append(str(moved) if moved and moved.is_dir() else folder)
    path += [
        str(folder / "node_modules" / ".bin")
        for folder in (cwd, *cwd.parents)
        if folder.is_relative_to(room.copy)
    ]
    # A project's own jest goes before a global one.
    path.sort(key=lambda folder: not folder.startswith(str(room.path)))
    if venv:
        env |= {"VIRTUAL_ENV": str(venv), "UV_PROJECT_ENVIRONMENT": str(venv)}
    if coverage:
        env["MESH_COVERAGE"] = "1"
    places = {"room": str(room.path), "copy": str(room.copy), "roots": [*map(str, room.roots)]}
    python_path = room.rewritten(env.get("PYTHONPATH", ""))
    node_probe = json.dumps(str(_PROBES / "node.cjs"), ensure_ascii=False)
    return env | {
        "PATH": os.pathsep.join([str(_shims(room, os.pathsep.join(path))), *path]),
        "MESH_REPORTS": str(room.path / "reports"),
        "TOX_OVERRIDE": _THROUGH_TOX,
        "MESH_PLACES": json.dumps(places),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_PROBES / "python"), python_path])),
        "PYTEST_PLUGINS": ",".join(filter(None, ["mesh_pytest", env.get("PYTEST_PLUGINS")])),
        "NODE_OPTIONS": f"{env.get('NODE_OPTIONS', '')} --require {node_probe}".strip(),
    }


def _shims(room: CleanCopy, path: str) -> Path:
    folder = room.path / "shims"
    folder.mkdir(exist_ok=True)
    relay = shlex.join([sys.executable, "-I", "-S", str(_PROBES / "relay.py")])
    for name, arguments in _RELAYED.items():
        if found := shutil.which(name, path=path):
            program = shlex.quote(found)
            (folder / name).write_text(
                "#!/bin/sh\n"
                f'[ -n "$MESH_REPORTS" ] && case " $* " in {arguments})\n'
                f'    exec {relay} {program} "$@"\n'
                "esac\n"
                f'exec {program} "$@"\n',
                encoding="utf-8",
                errors="surrogateescape",
            )
            (folder / name).chmod(0o700)
    return folder
