"""A run failed for want of a file that the author had."""

import os
import re

from verify.causes.scene import Finding, Scene

_NOT_FOUND = (
    r"(?im)^.*(?:no such file|not found|ENOENT|does(?: not|n't) exist|missing|exists\(\)|is_file"
    r"|(?:can ?not|can't|could ?not|couldn't|unable to|failed to) (?:find|open|read|load)"
    r"|No rule to make|no matching files|NotFound|No files matching).*"
)
_DATABASE = r"no such table|unable to open database file"


def missing_file(scene: Scene) -> Finding | None:
    complaints = _complaints(scene)
    if finding := ignored_among(scene, complaints):
        return finding
    if re.search(_DATABASE, scene.errors):
        names = [name for name in scene.ignored if name.endswith((".db", ".sqlite", ".sqlite3"))]
        if names:
            return _lacking(scene, names)
    return _never_made(scene, _paths_in(complaints))


def ignored_among(scene: Scene, text: str) -> Finding | None:
    """The ignored files that ``text`` names."""
    paths = _paths_in(text)
    names = [name for name in scene.ignored if _is_among(name, paths)]
    return _lacking(scene, names) if names else None


def wrong_folder(scene: Scene) -> Finding | None:
    """A note often leaves out the `cd` that came before its command."""
    if scene.tally and scene.tally.passed:
        return None
    complaints = _complaints(scene)
    for operand in scene.step.call.operands:
        path = os.path.normpath(operand.partition("::")[0])
        if path in complaints and not os.path.lexists(scene.room.copy / scene.step.cwd / path):
            splits = (f"/{name}/".partition(f"/{path}/") for name in scene.plan.files)
            if folders := [folder for folder, is_there, _ in splits if is_there]:
                folder = min(folders, key=len).lstrip("/") or "the project's root"
                text = f"{path} is in {folder}. Put `cd` in the command, or declare the claim's cwd"
                return Finding(f"wrong folder: {text}", is_obstacle=True)
    return None


def empty_submodule(scene: Scene) -> Finding | None:
    for name in re.findall(r"(?m)^\s*+path *+= *+(.+)$", scene.read(".gitmodules")):
        is_named = re.search(rf"\b{re.escape(os.path.basename(name))}\b", scene.errors)
        if is_named and not any((scene.room.copy / name).glob("*")):
            text = f"the submodule {name} isn't checked out. Run `git submodule update --init`"
            return Finding(text, is_obstacle=True)
    return None


def _complaints(scene: Scene) -> str:
    return "\n".join(re.findall(_NOT_FOUND, scene.errors))


def _paths_in(text: str) -> set[str]:
    words = {word.rstrip(".") for word in re.findall(r"[\w.@+/-]++", text)}
    paths = {re.sub(r"^(?:\.{0,2}/)+", "", os.path.normpath(word)) for word in words}
    return {path for path in paths if "." in path.strip(".") or "/" in path or path == ".env"}


def _lacking(scene: Scene, names: list[str]) -> Finding:
    findings = [scene.lacks(name) for name in names[:20]]
    first = min(findings, key=lambda finding: finding.is_obstacle)
    files = tuple(name for finding in findings for name in finding.files)
    return Finding(first.text, first.is_obstacle, files if first.is_obstacle else ())


def _is_among(name: str, paths: set[str]) -> bool:
    parts = name.split("/")
    return any(
        "/".join(parts[start:]) in paths or "/".join(parts[: start + 1]) in paths
        for start in range(len(parts))
    )


def _never_made(scene: Scene, paths: set[str]) -> Finding | None:
    """A fresh worktree has no ``.env`` either, so there is nothing to offer."""
    for path in sorted(paths):
        if (
            re.fullmatch(r"\.env(?:\.\w+)?", os.path.basename(path))
            and path not in scene.plan.files
        ):
            text = f"{path} is missing. Create it, and add it to verify.copy_ignored"
            return Finding(text, is_obstacle=True)
    return None
