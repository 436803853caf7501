"""Stand before the runners that load no plugin, so that they report through any script.

One for git notes that the result may depend on the checkout's history.
"""

import shlex
import shutil
import sys
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.runners import RUNNERS
from verify.runners.runner import Runner

PROBES = Path(__file__).parents[2] / "runners" / "probes"
GIT_WAS_USED = "git.used"


def write_shims(copy: CleanCopy, path: str) -> Path:
    """Return a folder with a shim for each such program on ``path``."""
    folder = copy.scratch / "shims"
    folder.mkdir(exist_ok=True)
    runners = [runner for runner in RUNNERS if runner.relayed or runner.added_flags]
    for name in {runner.program for runner in runners}:
        found = shutil.which(name, path=path)
        if found is None:
            continue
        program = shlex.quote(found)
        cases = [_case(runner, program) for runner in runners if runner.program == name]
        choice = f'[ -n "$MESH_REPORTS" ] && case " $* " in\n{"".join(cases)}esac'
        _write(folder / name, choice, program)
    if git := shutil.which("git", path=path):
        mark = shlex.quote(str(copy.reports / GIT_WAS_USED))
        _write(folder / "git", f"true 2>/dev/null >{mark}", shlex.quote(git))
    return folder


def _write(shim: Path, first: str, program: str) -> None:
    # An earlier step may have left a link here.
    shim.unlink(missing_ok=True)
    script = f'#!/bin/sh\n{first}\nexec {program} "$@"\n'
    shim.write_text(script, encoding="utf-8", errors="surrogateescape")
    shim.chmod(0o700)


def _case(runner: Runner, program: str) -> str:
    if runner.relayed:
        relay = shlex.join([sys.executable, "-I", "-S", str(PROBES / "relay.py")])
        return f'{runner.relayed}) exec {relay} {program} "$@";;\n'
    subcommand = runner.name.partition(" ")[2]
    pattern = f'" {subcommand} "*' if subcommand else "*"
    lines = ["shift"] if subcommand else []
    if "{report}" in runner.added_flags:
        # A runner that a test starts must not be counted too.
        lines += ['report=$(mktemp -u "$MESH_REPORTS/XXXXXXXX")', "unset MESH_REPORTS"]
    flags = runner.added_flags.format(report='"$report"')
    lines.append(f'exec {program} {subcommand} {flags} "$@"')
    return f"{pattern}) {'; '.join(lines)};;\n"
