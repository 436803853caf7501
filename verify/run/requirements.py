"""Compare what a manifest asks for with what is installed."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion

from verify.run.copy.venv import site_packages
from verify.run.plan import Plan

_PYTHON_LIST = r"(?:.*/)?(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt"
_NODE_RANGE = r"([~^=]|>=)?v?(\d+)\.(\d+)\.(\d+)"


@dataclass(frozen=True, slots=True)
class Required:
    name: str
    written: str
    """The versions, in the manifest's own words."""
    versions: SpecifierSet
    manifest: str


def is_python_manifest(name: str) -> bool:
    return posixpath.basename(name) == "pyproject.toml" or bool(re.fullmatch(_PYTHON_LIST, name))


def required_by(manifest: str, text: str) -> list[Required]:
    """Return what a manifest requires, which is nothing if it can't be read as one."""
    with suppress(ValueError, AttributeError, TypeError):
        if posixpath.basename(manifest) == "package.json":
            return list(_node_requirements(manifest, json.loads(text)))
        if is_python_manifest(manifest):
            return list(_python_requirements(manifest, text))
    return []


def installed_version(required: Required, plan: Plan) -> str | None:
    if not is_python_manifest(required.manifest):
        return _node_version(required, plan)
    for venv in filter(None, plan.venvs.values()):
        for metadata in (path for folder in site_packages(venv) for path in folder.glob("*-info")):
            name, _, version = metadata.stem.partition("-")
            if canonicalize_name(name) == canonicalize_name(required.name):
                return version
    return None


def is_unmet(required: Required, version: str) -> bool:
    try:
        return not required.versions.contains(version, prereleases=True)
    except InvalidVersion:
        return False


def _node_requirements(manifest: str, package: dict[str, dict[str, str]]) -> Iterator[Required]:
    for key in ("dependencies", "devDependencies"):
        for name, written in package.get(key, {}).items():
            yield Required(name, written, _node_versions(written), manifest)


def _node_versions(written: str) -> SpecifierSet:
    """Read the common ranges. Any other admits every version."""
    found = re.fullmatch(_NODE_RANGE, written)
    if found is None:
        return SpecifierSet()
    mark, major, minor, patch = found.groups()
    least = f"{major}.{minor}.{patch}"
    if mark == ">=":
        return SpecifierSet(f">={least}")
    if mark == "^" and major != "0":
        return SpecifierSet(f">={least},=={major}.*")
    return SpecifierSet(f"~={least}" if mark in ("^", "~") else f"=={least}")


def _node_version(required: Required, plan: Plan) -> str | None:
    for folder in Path(required.manifest).parents:
        if installed := plan.dependencies.get((folder / "node_modules").as_posix()):
            with suppress(OSError, ValueError, LookupError):
                package = json.loads((installed / required.name / "package.json").read_bytes())
                return str(package["version"])
    return None


def _python_requirements(manifest: str, text: str) -> Iterator[Required]:
    if manifest.endswith(".txt"):
        lines = [line.partition(" #")[0].strip(" \\") for line in text.splitlines()]
    else:
        tables = tomllib.loads(text)
        project, poetry = tables.get("project", {}), tables.get("tool", {}).get("poetry", {})
        groups = [*project.get("optional-dependencies", {}).values()]
        groups += tables.get("dependency-groups", {}).values()
        groups += [
            project.get("dependencies", []),
            set(poetry.get("dependencies", {})) - {"python"},
        ]
        lines = [line for group in groups for line in group if isinstance(line, str)]
    for line in lines:
        with suppress(InvalidRequirement):
            one = Requirement(line)
            # A marker is about the project's Python, which needn't be ours.
            versions = SpecifierSet() if one.marker else one.specifier
            yield Required(one.name, str(one.specifier), versions, manifest)
