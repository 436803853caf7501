"""Tell whether an earlier run can stand for a new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scanner.git import GitError, git
from scanner.proofs import Run
from verify.files.ignored import walk
from verify.files.tree import digest
from verify.run.copy.dependencies import CACHE_PREFIXES
from verify.run.copy.siblings import files_of
from verify.run.copy.venv import site_packages
from verify.run.plan import Plan

_TOOLCHAINS = ("python", "python3", "node", "go", "cargo")
_GLOBAL_PACKAGES = ("lib", "local/lib", "versions/*/lib", "installs/python/*/lib")


def key_of(plan: Plan) -> str:
    """Return a key that two runs share only if their first trials are made of the same things."""
    settings = plan.config.settings
    return digest(
        repr(
            (
                plan.config.release,
                plan.originals[-1],
                plan.tree,
                plan.ignored.empty_folders,
                (plan.request.coverage, plan.request.experiment),
                [([w.raw for w in step.words], step.cwd, step.variables) for step in plan.steps],
                (plan.admitted.is_confined, settings.network, plan.admitted.may_experiment),
                settings.prepare,
                # PATH differs between a session and a terminal; what it leads to is what counts.
                sorted((plan.variables | {"PATH": ""}).items()),
                [_stamp(plan.checkout / name) for name in plan.extras],
                sorted(plan.listed_output),
                [_stamp(path) for sibling in plan.siblings for path in files_of(sibling)],
                tools_stamp(plan),
            )
        )
    )


def can_reuse(run: Run, plan: Plan) -> bool:
    """Whether ``run``, which has the key of ``plan``, also answers what ``plan`` asks."""
    if not (run.is_examined or plan.request.once):
        return False
    claimed = plan.request.claimed
    has_failed = bool(run.exit_code or run.failed)
    is_short = claimed is not None and run.passed is not None and run.passed < claimed
    if is_short and not has_failed and run.claimed != claimed:
        return False
    if (has_failed or is_short) and run.seen_passing != (run.tree in plan.request.seen_passing):
        return False
    return rests_on_the_same(run, plan)


def rests_on_the_same(run: Run, plan: Plan) -> bool:
    """Whether the history and the ignored files are as they were, if ``run`` used them."""
    if run.history is not None and run.history != history_stamp(plan):
        return False
    return run.ignored is None or run.ignored == ignored_stamp(plan)


def history_stamp(plan: Plan) -> str:
    """Return a stamp that changes whenever a branch, a tag or what is staged does."""
    questions = (
        ("for-each-ref",),
        ("ls-files", "--stage"),
        ("rev-parse", "HEAD"),
        ("symbolic-ref", "HEAD"),
    )
    answers = []
    for question in questions:
        with suppress(GitError):
            answers.append(git(plan.checkout, plan.config.environ, *question))
    return digest(repr(answers))


def ignored_stamp(plan: Plan) -> str:
    """Return a stamp that changes whenever an ignored file does."""
    stamps = [_stamp(plan.checkout / name) for name in plan.ignored.files]
    for folder in plan.ignored.folders:
        stamps += [_stamp(Path(e.path)) for _, e in walk(plan.checkout, folder, plan.listing)]
    return digest(repr(stamps))


def tools_stamp(plan: Plan) -> str:
    """Return a stamp that changes whenever a tool or a dependency does."""
    programs = {*_TOOLCHAINS, *(step.argv[0] for step in plan.steps)}
    found = (shutil.which(name, path=plan.variables["PATH"]) for name in sorted(programs))
    tools = [Path(path) for path in found if path]
    folders = _package_folders(plan, tools)
    return digest(
        repr(([_stamp(tool.resolve()) for tool in tools], [_listing(f) for f in folders]))
    )


def _package_folders(plan: Plan, tools: list[Path]) -> Iterator[Path]:
    for folder in plan.dependencies.values():
        yield folder
        yield from sorted(folder.glob("@*"))
    own = [plan.checkout / name for name in plan.ignored.venvs]
    for venv in dict.fromkeys((*plan.venvs.values(), *own)):
        if venv:
            yield from site_packages(venv)
            continue
        prefixes = {tool.parent.parent for tool in tools if tool.name.startswith("py")}
        for prefix in sorted({*prefixes, Path(plan.variables.get("HOME", "/"), ".local")}):
            for library in _GLOBAL_PACKAGES:
                yield from sorted(prefix.glob(f"{library}/python*/*-packages"))


def _listing(folder: Path) -> object:
    if not folder.is_dir():
        return _stamp(folder)
    # A Python package's folder changes whenever bytecode is written; its metadata doesn't.
    is_python = folder.name.endswith("-packages")
    with os.scandir(folder) as entries:
        return str(folder), sorted(
            (entry.name, entry.stat(follow_symlinks=False).st_mtime_ns)
            for entry in entries
            if not entry.name.startswith(CACHE_PREFIXES) and (not is_python or "." in entry.name)
        )


def _stamp(path: Path) -> tuple[str, int, int]:
    try:
        status = path.lstat()
    except FileNotFoundError:
        return str(path), 0, 0
    return str(path), status.st_size, status.st_mtime_ns
