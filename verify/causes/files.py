"""A run failed for want of a file that git ignores."""

import os
import re

from verify.causes.scene import Finding, Scene

_NOT_FOUND = (
    r"(?im)^.*(?:no such file|not found|ENOENT|does(?: not|n't) exist|missing|exists\(\)|is_file"
    r"|(?:can ?not|can't|could ?not|couldn't|unable to|failed to) (?:find|open|read|load)"
    r"|No rule to make|no matching files|NotFound).*"
)
_DATABASE = r"no such table|unable to open database file"


def missing_file(scene: Scene) -> Finding | None:
    complaints = "\n".join(re.findall(_NOT_FOUND, scene.errors))
    mentioned = {word.rstrip(".") for word in re.findall(r"[\w.@+/-]++", complaints)}
    paths = {re.sub(r"^(?:\.{0,2}/)+", "", os.path.normpath(word)) for word in mentioned}
    paths = {path for path in paths if "." in path.strip(".") or "/" in path or path == ".env"}
    names = [name for name in scene.ignored if _is_among(name, paths)]
    if not names and re.search(_DATABASE, scene.errors):
        names = [name for name in scene.ignored if name.endswith((".db", ".sqlite", ".sqlite3"))]
    if not names:
        return _never_made(scene, paths)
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
