"""What npm, pnpm, yarn and bun share: the scripts of ``package.json``."""

import glob
import json
import posixpath
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from verify.runners.arguments import Refused
from verify.runners.runner import Build, Inner, Project, Runner
from verify.runners.tasks import Kinds, is_chore, kinds_of_task, merged, tasks_among

_BUILD_SCRIPTS = ("build", "compile", "prepack")
_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies")


def runs_script(manager: Runner, arguments: Sequence[str]) -> Inner:
    """Unwrap pnpm, yarn or bun, which run a script or an installed program by its bare name."""
    words = manager.after_flags(arguments)
    if words[:1] == ["workspace"]:
        words = words[2:]
    if words[:1] in (["exec"], ["x"]):
        return Inner(command=words[1:])
    if words[:1] in (["run"], ["run-script"]):
        words = manager.after_flags(words[1:])
    elif words[:1] and words[0] in manager.subcommands.split():
        raise Refused(f"`{manager.name} {words[0]}` is no check")
    return Inner(command=words, tasks=words[:1])


def checks(arguments: Sequence[str]) -> Kinds:
    """Say what a package manager's command checks.

    Only the first operand is a script. The rest is passed on to it.
    """
    words = tasks_among(arguments)
    if is_chore(words):
        return ()
    words = [word for word in words if word not in ("run", "run-script")]
    script = words[2:3] if words[:1] == ["workspace"] else words[:1]
    return ("tests",) if script == ["t"] else merged(map(kinds_of_task, script))


def task_command(folder: Path, name: str) -> str | None:
    script = scripts_of(folder).get(name)
    if script is None or "no test specified" in str(script):
        return None
    manager = manager_of(folder, ".")
    return "npm test" if (manager, name) == ("npm", "test") else f"{manager} run {name}"


def find_build(project: Project) -> Build | None:
    """Find the script that builds the project.

    Prefer the outermost package round the check, whose build takes in the inner ones.
    """
    folders = [
        posixpath.dirname(name) or "."
        for name in project.files
        if posixpath.basename(name) == "package.json"
    ]
    around = [folder for folder in folders if Path(project.cwd).is_relative_to(folder)]
    built_before = [
        folder
        for folder in folders
        if any(name.startswith(f"{folder}/") for name in project.ignored)
    ]
    for folder in (*sorted(around, key=len), *sorted(built_before, key=len)):
        if build := _build_in(project, folder, folders):
            return build
    return None


def _build_in(project: Project, folder: str, packages: Sequence[str]) -> Build | None:
    path = project.root / folder
    manager = manager_of(project.root, folder)
    script = next((name for name in _BUILD_SCRIPTS if name in scripts_of(path)), None)
    if script:
        return Build(f"{manager} run {script}", folder)
    if not any("build" in scripts_of(project.root / inner) for inner in packages):
        return None
    if (path / "pnpm-workspace.yaml").exists():
        return Build("pnpm --recursive run build", folder)
    commands = [
        f"(cd {shlex.quote(str(member.relative_to(path)))} && {manager} run build)"
        for member in _in_build_order(_workspaces(path, [project.root / name for name in packages]))
        if "build" in scripts_of(member)
    ]
    if not commands:
        return None
    return Build(" && ".join(commands), folder, f"{manager} run build, in each workspace")


def _workspaces(root: Path, packages: Sequence[Path]) -> list[Path]:
    patterns = _manifest(root).get("workspaces") or []
    if isinstance(patterns, dict):
        patterns = patterns.get("packages", [])
    globs = [posixpath.normpath(f"{glob.escape(str(root))}/{pattern}") for pattern in patterns]
    inner = [package for package in packages if root in package.parents]
    return [package for package in inner if any(fnmatchcase(str(package), g) for g in globs)]


def _in_build_order(members: Sequence[Path]) -> Sequence[Path]:
    """Sort a workspace's members so that each comes after those it depends on.

    npm and yarn 1 would go by name, not by what depends on what.
    """
    by_name = {str(_manifest(member).get("name")): member for member in members}
    sorter: TopologicalSorter[Path] = TopologicalSorter()
    for member in members:
        names = [name for key in _DEPENDENCY_KEYS for name in _manifest(member).get(key) or ()]
        sorter.add(member, *(by_name[name] for name in names if name in by_name))
    try:
        return list(sorter.static_order())
    except CycleError:
        return members


def declares_dependencies(folder: Path) -> bool:
    return any(_manifest(folder).get(key) for key in _DEPENDENCY_KEYS[:2])


def manager_of(root: Path, folder: str) -> str:
    for parent in (Path(folder), *Path(folder).parents):
        for lock, manager in _MANAGERS.items():
            if (root / parent / lock).exists():
                return manager
    return "npm"


def scripts_of(folder: Path) -> dict[str, Any]:
    scripts = _manifest(folder).get("scripts")
    return scripts if isinstance(scripts, dict) else {}


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / "package.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}
