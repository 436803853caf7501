"""Work out, without running anything of the project's, all that a run depends on."""

import glob
import os
import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.errors import BadInput
from scanner.git import is_repository, main_checkout
from scanner.shell import split
from verify.commands.grammar import Step
from verify.files.credentials import is_env_file
from verify.files.file_types import is_version_file
from verify.files.ignored import Ignored, find_ignored
from verify.files.roles import is_build_output
from verify.files.tree import Listing, hash_files, hash_tree, list_tree
from verify.run.admission import Admitted, admit
from verify.run.copy.dependencies import find_dependencies
from verify.run.copy.environment import inherited
from verify.run.copy.history import resolve_commit
from verify.run.copy.overlay import tree_with
from verify.run.copy.siblings import find_siblings
from verify.run.copy.venv import find_venv, is_venv
from verify.run.request import Consent, Request, RunConfig
from verify.runners.arguments import Refused, inside
from verify.settings import VerifySettings

_LARGEST_READ = 256 * 1024


@dataclass(frozen=True, slots=True)
class Plan:
    request: Request
    config: RunConfig
    admitted: Admitted
    originals: tuple[Path, ...]
    """The checkout, then its main checkout if it is a worktree."""
    listing: Listing
    hashes: dict[str, str]
    commit: str | None
    ignored: Ignored
    extras: list[str]
    """The ignored files that every copy gets: version files, and what the settings name."""
    listed_output: frozenset[str]
    """What the settings name but may be stale. Only a diagnosis brings it along."""
    venvs: dict[Step, Path | None]
    dependencies: dict[str, Path]
    siblings: list[Path]
    variables: dict[str, str]
    reaches_services: bool

    @property
    def checkout(self) -> Path:
        return self.originals[0]

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.admitted.steps

    @property
    def all_venvs(self) -> set[Path]:
        """Return the virtual environments that the run may use. A script may use any of them."""
        venvs = set(filter(None, self.venvs.values()))
        if any(step.is_opaque for step in self.steps):
            venvs.update(self.checkout / name for name in self.ignored.venvs)
        return venvs

    @property
    def tree(self) -> str:
        overlay = self.request.overlay
        if not self.commit:
            return tree_with(self.hashes, overlay)
        # We haven't listed the commit's files, so leaving one out must show in another way.
        known = {"": self.commit} | {f"/{file.name}": "replaced" for file in overlay}
        return tree_with(known, overlay) if overlay else self.commit

    def read(self, name: str) -> str:
        """Return the start of one of the checkout's files, or nothing if it can't be read."""
        path = self.checkout / name
        with suppress(OSError):
            if path.is_file():
                with path.open(encoding="utf-8", errors="replace") as file:
                    return file.read(_LARGEST_READ)
        return ""


def make_plan(request: Request, config: RunConfig) -> Plan:
    """Plan the run of ``request``. Raise `BadInput` or `OSError` if there can be none."""
    settings, environ = config.settings, config.environ
    checkout = request.checkout.resolve()
    listing = list_tree(checkout, environ, request.exclude)
    admitted = admit(request, settings, environ)
    reaches_services = settings.network or not admitted.is_confined
    if reaches_services and request.consent is Consent.NONE:
        _require_variables(config)
    installs = any(step.installs for step in admitted.steps)
    originals = (checkout, *filter(None, [main_checkout(checkout)]))
    _require_this_checkout(admitted.steps, originals)
    dependencies = find_dependencies(originals, listing.files)
    ignored = find_ignored(checkout, listing, dependencies)
    listed = _listed_files(checkout, settings) - set(listing.files)
    listed_output = frozenset(name for name in listed if is_build_output(checkout, name))
    hashes = hash_tree(checkout, listing, config.cache)
    return Plan(
        request=request,
        config=config,
        admitted=admitted,
        originals=originals,
        listing=listing,
        hashes=hashes,
        commit=resolve_commit(checkout, request.commit, environ) if request.commit else None,
        ignored=ignored,
        extras=sorted((listed - listed_output) | _always_brought(checkout, ignored, hashes)),
        listed_output=listed_output,
        venvs={step: _venv_of(step, originals, environ) for step in admitted.steps},
        dependencies=dependencies,
        siblings=find_siblings(checkout, listing.files),
        variables=inherited(environ, settings, installs, reaches_services),
        reaches_services=reaches_services,
    )


def _require_variables(config: RunConfig) -> None:
    """Raise `BadInput` unless the run would have the project's variables.

    Without the variable that names their own database, tests may wipe the user's.
    """
    if not config.is_sessions_environ:
        raise BadInput(
            "it could reach your services, and no session is running in the project to take the "
            "variables from. Start one, or run this from a terminal there"
        )
    settings = config.settings
    for name in filter(str.isidentifier, settings.pass_env):
        if name not in config.environ and name not in settings.env:
            raise BadInput(
                f"it could reach your services, and {name} of verify.pass_env isn't set here. "
                "Set it before you start the session, or give it a value in verify.env"
            )


def _require_this_checkout(steps: Sequence[Step], originals: tuple[Path, ...]) -> None:
    """Raise `BadInput` if a step goes into another checkout of the project.

    A run in one checkout says nothing about a command that goes into another.
    """
    checkout, main = originals[0], originals[-1]
    for step in steps:
        commands = [] if step.call else split(step.argv[-1])
        targets = [command.argv[-1] for command in commands if command.argv[:1] == ["cd"]]
        for target in (".", *targets):
            folder = Path(os.path.normpath(checkout / step.cwd / target))
            root = next(filter(is_repository, (folder, *folder.parents)), checkout)
            if root != checkout and (main_checkout(root) or root) == main:
                raise BadInput(f"it goes into another checkout, {root}. Verify it there")


def _venv_of(step: Step, originals: tuple[Path, ...], environ: Mapping[str, str]) -> Path | None:
    folder = step.cwd
    if step.call:
        for word in step.argv[:4]:
            prefix, is_in_bin, _ = word.rpartition("/bin/")
            for root in originals if is_in_bin else ():
                if is_venv(root / folder / prefix):
                    return root / folder / prefix
        folder = posixpath.join(folder, step.call.folder)
    elif (first := split(step.argv[-1])[:1]) and first[0].argv[:1] == ["cd"]:
        folder = posixpath.join(folder, first[0].argv[-1])
    folder = posixpath.normpath(folder)
    return find_venv(originals, step.cwd if folder.startswith(("/", "..")) else folder, environ)


def _listed_files(checkout: Path, settings: VerifySettings) -> set[str]:
    names = set()
    for pattern in settings.copy_ignored:
        try:
            inside(pattern)
        except Refused as refused:
            raise BadInput(f"{refused}. Correct verify.copy_ignored") from None
        for variant in (pattern, f"{pattern.rstrip('/')}/**"):
            names.update(glob.glob(variant, root_dir=checkout, recursive=True, include_hidden=True))
    return {os.path.normpath(name) for name in names if (checkout / name).is_file()}


def _always_brought(checkout: Path, ignored: Ignored, hashes: dict[str, str]) -> set[str]:
    """Return version files, and any `.env` that is only a copy of the project's example."""
    names = {name for name in ignored.files if is_version_file(checkout / name)}
    env_files = hash_files(checkout, list(filter(is_env_file, ignored.files)), None)
    examples = {content for name, content in hashes.items() if "env" in name} if env_files else ()
    return names | {name for name, content in env_files.items() if content in examples}
