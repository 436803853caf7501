"""Find a project's virtual environment, and overlay it.

An overlay is a new environment of links to single packages. Through a link to the whole folder,
``uv run`` would repoint the user's own.
"""

import base64
import hashlib
import json
import os
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from verify.files.tree import digest
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.shims import PROBES

_NAMES = (".venv", "venv", "env", ".env")
_LARGEST_SCRIPT = 64 * 1024
_LAYOUTS = ("src", "lib", "python", ".")
_BUILT = r"\.(?:so|dylib)$|/_*version_*\.py$"
_NAME_IN = {
    "setup.cfg": r"(?m)^name *= *([\w.-]+)",
    "setup.py": r"(?s)\bsetup\(.*?\bname *= *[\"']([\w.-]+)",
}


def find_venv(roots: Sequence[Path], cwd: str, environ: Mapping[str, str]) -> Path | None:
    """The nearest environment at or above ``cwd``, else Poetry's, else the one on PATH."""
    folders = [root / part for root in roots for part in (Path(cwd), *Path(cwd).parents)]
    candidates = [folder / name for folder in folders for name in _NAMES]
    for folder in folders:
        candidates += _poetry_venvs(folder, environ)
    path = environ.get("PATH", os.defpath)
    if python := shutil.which("python", path=path) or shutil.which("python3", path=path):
        candidates.append(Path(python).parent.parent)
    return next(filter(is_venv, candidates), None)


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def site_packages(prefix: Path) -> list[Path]:
    return sorted(prefix.glob("lib/*/site-packages"))


def editable_folders(venv: Path) -> list[Path]:
    """Return the folders that its ``.pth`` files put on Python's path."""
    folders = []
    for packages in site_packages(venv):
        for file in sorted(packages.glob("*.pth")):
            with suppress(OSError):
                text = file.read_text(encoding="utf-8", errors="surrogateescape")
                folders += [Path(line) for line in re.findall(r"(?m)^/.+", text)]
    return folders


def overlay_place(venv: Path, copy: CleanCopy) -> Path:
    target = copy.moved(venv)
    if target is None or os.path.realpath(target.parent) != str(target.parent):
        return copy.scratch / f"venv-{digest(str(venv))[:8]}"
    return target


def overlay_venv(venv: Path, copy: CleanCopy) -> Path:
    """Make the overlay of ``venv`` and return its folder."""
    target = overlay_place(venv, copy)
    if is_venv(target) and not target.is_symlink():
        return target
    if target.is_symlink():
        target.unlink()
    (target / "bin").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(venv / "pyvenv.cfg", target / "pyvenv.cfg")
    moves = ((venv, target), (venv.resolve(), target))
    for program in (venv / "bin").iterdir():
        if _is_script(program):
            _rewrite(program, target / "bin" / program.name, copy, moves)
        else:
            (target / "bin" / program.name).symlink_to(program.resolve())
    for packages in site_packages(venv):
        _overlay_packages(packages, target / packages.relative_to(venv), copy, moves)
    for entry in venv.iterdir():
        if os.path.lexists(target / entry.name):
            continue
        if entry.name == "lib64" and entry.is_symlink():
            (target / "lib64").symlink_to("lib")
        elif entry.is_file():
            shutil.copy2(entry, target)
        elif entry.is_dir():
            (target / entry.name).symlink_to(entry)
    return target


def is_installed(project: Path, venv: Path | None) -> bool:
    """Whether ``venv`` holds the distribution that ``project`` declares, if it declares one."""
    names = _distribution_names(project)
    if not names or venv is None:
        return not names
    return any(
        _normalised(metadata.name.partition("-")[0]) in names
        for packages in site_packages(venv)
        for metadata in packages.glob("*.dist-info")
    )


def snapshots(packages: Path, copy: CleanCopy) -> dict[str, tuple[Path, list[str]]]:
    """The packages that a plain ``pip install`` froze, each with its project and its files."""
    found: dict[str, tuple[Path, list[str]]] = {}
    names = _distribution_names(copy.root)
    for metadata in packages.glob("*.dist-info"):
        is_named = _normalised(metadata.name.partition("-")[0]) in names
        if project := _installed_from(metadata, copy) or (is_named and copy.root):
            with suppress(OSError, ValueError):
                record = (metadata / "RECORD").read_text(encoding="utf-8")
                for file, folder in re.findall(
                    r"(?m)^((\w+)/[^,]+|(?!_+editable)\w+\.py),", record
                ):
                    found.setdefault(folder or file, (project, []))[1].append(file)
    return {name: entry for name, entry in found.items() if name != "__pycache__"}


def _installed_from(metadata: Path, copy: CleanCopy) -> Path | None:
    with suppress(OSError, ValueError, LookupError):
        url = json.loads((metadata / "direct_url.json").read_bytes())["url"]
        folder = copy.moved(Path(unquote(url.removeprefix("file://"))))
        return folder if folder and folder.is_dir() else None
    return None


def _distribution_names(project: Path) -> set[str]:
    """Return the names under which ``project`` would be installed.

    A wheel, or a release from an index, doesn't say where it was built.
    """
    names = set()
    with suppress(OSError, ValueError, LookupError):
        tables = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8-sig"))
        names.add(
            _normalised(tables.get("project", {}).get("name") or tables["tool"]["poetry"]["name"])
        )
    for manifest, pattern in _NAME_IN.items():
        with suppress(OSError, ValueError):
            if name := re.search(pattern, (project / manifest).read_text(encoding="utf-8")):
                names.add(_normalised(name[1]))
    return names


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _overlay_packages(
    source: Path, target: Path, copy: CleanCopy, moves: Sequence[tuple[Path, Path]]
) -> None:
    target.mkdir(parents=True)
    # A script may set PYTHONPATH anew, by which our probes are otherwise found.
    (target / "mesh-probes.pth").write_bytes(os.fsencode(PROBES / "python"))
    names = os.listdir(source)
    own = {
        name: _source_of(source / name, project, files)
        for name, (project, files) in snapshots(source, copy).items()
    }
    for name in names:
        is_finder = name.startswith(("__editable__", "_editable_")) and name.endswith(".py")
        if is_finder or name.endswith((".pth", ".egg-link")):
            _rewrite(source / name, target / name, copy, moves)
        elif name != "__pycache__":
            os.symlink(own.get(name) or f"{source}/{name}", f"{target}/{name}")


def _source_of(installed: Path, project: Path, files: list[str]) -> Path | None:
    """The source that can stand in for a package: not if it was built, or is shared with others."""
    source = next(filter(Path.exists, (project / f / installed.name for f in _LAYOUTS)), None)
    if source is None or not installed.is_dir():
        return source
    own = {name.split("/")[1] for name in files}
    is_built = any(re.search(_BUILT, n) and not (source.parent / n).exists() for n in files)
    return None if is_built or set(os.listdir(installed)) - own - {"__pycache__"} else source


def _is_script(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > _LARGEST_SCRIPT:
        return False
    return path.name.startswith("activate") or path.read_bytes().startswith(b"#!")


def _rewrite(
    source: Path, target: Path, copy: CleanCopy, moves: Sequence[tuple[Path, Path]]
) -> None:
    text = copy.rewritten(os.fsdecode(source.read_bytes()), *moves)
    first, _, rest = text.partition("\n")
    if re.fullmatch(r"#!/.*/bin/python[\d.]*", first) and (" " in first or len(first) > 127):
        # The kernel can't start an interpreter whose path is long or holds a space.
        text = f"#!/bin/sh\n'''exec' \"{first[2:]}\" \"$0\" \"$@\" #'''\n{rest}"
    target.write_bytes(os.fsencode(text))
    shutil.copymode(source, target)


def _poetry_venvs(project: Path, environ: Mapping[str, str]) -> list[Path]:
    """Return Poetry's environments for ``project``, the active one first.

    Poetry names an environment after a hash of the project's path.
    """
    if not (project / "poetry.lock").exists():
        return []
    tag = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(project)).digest()).decode()[:8]
    home = environ.get("HOME", "")
    stores = (
        environ.get("POETRY_VIRTUALENVS_PATH"),
        f"{environ.get('XDG_CACHE_HOME', f'{home}/.cache')}/pypoetry/virtualenvs",
        f"{home}/Library/Caches/pypoetry/virtualenvs",
    )
    found = [venv for store in stores if store for venv in sorted(Path(store).glob(f"*-{tag}-py*"))]
    return sorted(found, key=lambda venv: not _is_active(venv))


def _is_active(venv: Path) -> bool:
    """Say whether ``poetry env use`` chose ``venv``."""
    project, _, version = venv.name.rpartition("-py")
    with suppress(OSError, ValueError, LookupError):
        chosen = tomllib.loads(venv.with_name("envs.toml").read_text(encoding="utf-8"))
        return bool(chosen[project]["minor"] == version)
    return False
