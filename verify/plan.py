"""Work out, without running anything of the project's, all that a run depends on."""

import glob
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.errors import BadInput
from scanner.settings import Limits
from verify.commands.grammar import Step, parse
from verify.copy.clean_copy import resolve_commit
from verify.copy.dependencies import find_modules
from verify.copy.environment import inherited
from verify.copy.tree import digest, list_files, name_files
from verify.copy.venv import find_venv, is_venv, site_packages
from verify.git import main_checkout
from verify.runners.runner import Refused, inside
from verify.settings import VerifySettings

_TOOLCHAINS = ("python", "python3", "node", "go", "cargo")
_GLOBAL_PACKAGES = ("lib", "local/lib", "versions/*/lib", "installs/python/*/lib")
_INSTALLS = (
    r"\b(?:(?:npm|pnpm|yarn|bun) (?:install|ci|i|add|publish|dlx)|pip3? install"
    r"|npx (?:-y|--yes)|git push)(?![\w:-])"
)


@dataclass(frozen=True, slots=True)
class Request:
    checkout: Path
    command: str
    cwd: str | None = None
    commit: str | None = None
    coverage: bool = False
    exclude: tuple[Path, ...] = ()
    """Notes, or folders of them, to leave out of the tree and the copy."""


@dataclass(frozen=True, slots=True)
class RunConfig:
    """Where runs happen, and under which settings."""

    settings: VerifySettings
    limits: Limits
    environ: Mapping[str, str]
    cache: Path
    scratch: Path
    release: str = ""
    """Our version. A later one may have mended how runs are made or read, so it reuses none."""


@dataclass(frozen=True, slots=True)
class Plan:
    roots: tuple[Path, ...]
    steps: tuple[tuple[Step, Path | None], ...]
    """Each step with its virtual environment."""
    files: list[str]
    extras: list[str]
    """The ignored files that the settings bring along."""
    commit: str | None
    tree: str
    modules: dict[str, Path]
    variables: dict[str, str]


def make_plan(request: Request, site: RunConfig) -> Plan:
    """Raise `Refused`, `BadInput` or `OSError` if there can be no run."""
    checkout = request.checkout.resolve()
    steps = parse(request.command, site.settings, request.checkout.absolute(), request.cwd)
    files = list_files(checkout, site.environ, request.exclude)
    for step in steps:
        _check_script(checkout / step.cwd, step.call.script)
    commit = resolve_commit(checkout, request.commit, site.environ) if request.commit else None
    roots = (checkout, *filter(None, [main_checkout(checkout)]))
    return Plan(
        roots,
        tuple((step, _venv(step, roots, site.environ)) for step in steps),
        files,
        sorted(_extras(checkout, site.settings) - set(files)),
        commit,
        commit or name_files(checkout, files, site.cache),
        find_modules(roots, files),
        inherited(site.environ, site.settings, any(step.call.tool == "tox" for step in steps)),
    )


def run_key(request: Request, site: RunConfig) -> str | None:
    """The key that a run of ``request`` would have now; None if there can be no run."""
    try:
        return key_of(make_plan(request, site), request, site)
    except (Refused, BadInput, OSError):
        return None


def key_of(plan: Plan, request: Request, site: RunConfig) -> str:
    """Equal for two runs only if one can stand for the other."""
    path = plan.variables["PATH"]
    programs = {*_TOOLCHAINS, *(step.words[0].text for step, _ in plan.steps)}
    tools = [Path(found) for name in sorted(programs) if (found := shutil.which(name, path=path))]
    return digest(
        repr(
            (
                site.release,
                plan.roots,
                plan.tree,
                request.coverage,
                [([w.raw for w in s.words], s.cwd, s.variables, venv) for s, venv in plan.steps],
                # PATH differs between a session and a terminal; what it leads to is what counts.
                sorted((plan.variables | {"PATH": ""}).items()),
                [_stamp(tool) for tool in tools],
                [_stamp(plan.roots[0] / name) for name in plan.extras],
                [_listing(folder) for folder in _dependency_folders(plan, tools)],
            )
        )
    )


def _venv(step: Step, roots: tuple[Path, ...], environ: Mapping[str, str]) -> Path | None:
    for word in step.words[:3]:
        prefix, is_in_bin, _ = word.text.rpartition("/bin/")
        for root in roots if is_in_bin else ():
            if is_venv(root / step.cwd / prefix):
                return root / step.cwd / prefix
    return find_venv(roots, step.cwd, environ)


def _check_script(folder: Path, name: str | None) -> None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"] if name else {}
        for script in (f"pre{name}", name, f"post{name}"):
            if found := re.search(_INSTALLS, scripts.get(script, "")):
                raise Refused(f"the script {script} runs `{found[0]}`")


def _extras(checkout: Path, settings: VerifySettings) -> set[str]:
    names = set()
    for pattern in settings.copy_ignored:
        for variant in (inside(pattern), f"{pattern.rstrip('/')}/**"):
            names.update(glob.glob(variant, root_dir=checkout, recursive=True, include_hidden=True))
    return {os.path.normpath(name) for name in names if (checkout / name).is_file()}


def _dependency_folders(plan: Plan, tools: list[Path]) -> Iterator[Path]:
    for modules in plan.modules.values():
        yield modules
        yield from sorted(modules.glob("@*"))
    for venv in dict.fromkeys(venv for _, venv in plan.steps):
        if venv:
            yield from site_packages(venv)
            continue
        prefixes = {tool.parent.parent for tool in tools if tool.name.startswith("py")}
        for prefix in sorted({*prefixes, Path(plan.variables.get("HOME", "/"), ".local")}):
            for library in _GLOBAL_PACKAGES:
                yield from sorted(prefix.glob(f"{library}/python*/*-packages"))


def _listing(folder: Path) -> list[tuple[str, int]]:
    with os.scandir(folder) as entries:
        # A Python package's folder changes whenever bytecode is written; its metadata doesn't.
        is_python = folder.name.endswith("-packages")
        return sorted(
            (entry.name, entry.stat(follow_symlinks=False).st_mtime_ns)
            for entry in entries
            if not entry.name.startswith((".cache", ".vite", ".tmp"))
            and (not is_python or "." in entry.name)
        )


def _stamp(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns
