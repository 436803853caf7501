"""Stand before the runners that load no plugin, so that they report through any script.

A compiler's shim also notes how it was called, and git's that it was used at all.
"""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.mirror import remove
from verify.runners import RUNNERS, TOOLS
from verify.runners.runner import Runner

PROBES = Path(__file__).parents[2] / "runners" / "probes"
GIT_WAS_USED = "git.used"
_LINTERS = [
    tool.program
    for tool in TOOLS
    if tool.kind in ("lint", "types") and not (tool.checks and "build" in tool.checks([]))
]
_NOTE_CALL = '[ -z "$MESH_REPORTS" ] || printf "%s\\0" "$PWD" {name} "$@" >"$MESH_REPORTS/$$.call"'


def write_shims(copy: CleanCopy, path: str) -> Path:
    """Return a folder with a shim for each such program on ``path``."""
    runners = [runner for runner in RUNNERS if runner.relayed or runner.added_flags]
    for name in {runner.program for runner in runners}:
        found = shutil.which(name, path=path)
        if found is None:
            continue
        program = shlex.quote(found)
        own = [runner for runner in runners if runner.program == name]
        lines = [_NOTE_CALL.format(name=name)] if any(runner.cache for runner in own) else []
        lines += ['[ -n "$MESH_REPORTS" ] && case " $* " in', *(_case(r, program) for r in own)]
        write_script(copy.shims / name, [*lines, "esac", f'exec {program} "$@"'])
    if git := shutil.which("git", path=path):
        mark = shlex.quote(str(copy.reports / GIT_WAS_USED))
        lines = [f"true 2>/dev/null >{mark}", f'exec {shlex.quote(git)} "$@"']
        write_script(copy.shims / "git", lines)
    return copy.shims


def keep_python_probes(copy: CleanCopy, path: str) -> None:
    """Let Python find our probes even where a script sets ``PYTHONPATH`` anew."""
    probes = shlex.quote(str(PROBES / "python"))
    for name in ("python", "python3", "pytest"):
        if found := shutil.which(name, path=path):
            extended = f'export PYTHONPATH={probes}"${{PYTHONPATH:+:$PYTHONPATH}}"'
            lines = [f'case "$PYTHONPATH" in {probes}*) ;; *) {extended};; esac']
            write_script(copy.shims / name, [*lines, f'exec {shlex.quote(found)} "$@"'])


def write_orders(copy: CleanCopy, tests: Collection[str]) -> None:
    """Tell the probes of an experiment which tests are wanted."""
    paths = {copy.root / name.partition("::")[0] for name in tests}
    files = [str(path) for path in sorted(paths) if os.path.isfile(path)]
    orders = {"tests": sorted(tests), "files": files, "linters": _LINTERS}
    remove(copy.reports / "experiment")
    (copy.reports / "experiment").write_text(json.dumps(orders), encoding="utf-8")


def pass_over_linters(copy: CleanCopy, path: str) -> None:
    """Replace each linter on ``path`` by a shim that passes.

    Disabled code needn't please a linter, which would keep a script's tests from running.
    """
    path = path.removeprefix(f"{copy.shims}{os.pathsep}")
    for name in _LINTERS:
        if found := shutil.which(name, path=path):
            start = f'[ -n "$MESH_REPORTS" ] || exec {shlex.quote(found)} "$@"'
            write_script(copy.shims / name, [start])


def write_script(path: Path, lines: list[str]) -> None:
    # An earlier step may have left a link here.
    path.unlink(missing_ok=True)
    path.write_bytes(os.fsencode("\n".join(["#!/bin/sh", *lines, ""])))
    path.chmod(0o700)


def noted_calls(copy: CleanCopy) -> list[list[str]]:
    """Return the folder in the project, the program and the arguments of each compiler's call."""
    calls = []
    for note in copy.reports.glob("*.call"):
        if note.is_file() and not note.is_symlink():
            folder, *argv = note.read_text(encoding="utf-8", errors="replace").split("\0")
            if argv[:-1] and Path(os.path.normpath(folder)).is_relative_to(copy.root):
                calls.append([os.path.relpath(folder, copy.root), *argv[:-1]])
    return sorted(calls)


def _case(runner: Runner, program: str) -> str:
    if runner.relayed:
        relay = shlex.join([sys.executable, "-I", "-S", str(PROBES / "relay.py")])
        return f'{runner.relayed}) exec {relay} {program} "$@";;'
    subcommand = runner.name.partition(" ")[2]
    pattern = f'" {subcommand} "*' if subcommand else "*"
    lines = ["shift"] if subcommand else []
    if "{report}" in runner.added_flags:
        # A runner that a test starts must not be counted too.
        lines += ['report=$(mktemp -u "$MESH_REPORTS/XXXXXXXX")', "unset MESH_REPORTS"]
    flags = runner.added_flags.format(report='"$report"')
    lines.append(f'exec {program} {subcommand} {flags} "$@"')
    return f"{pattern}) {'; '.join(lines)};;"
