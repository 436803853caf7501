"""Stand before the runners that load no plugin, so that they report through any script."""

import shlex
import shutil
import sys
from pathlib import Path

from verify.copy.clean_copy import CleanCopy
from verify.runners import RUNNERS
from verify.runners.runner import Runner

PROBES = Path(__file__).parent.parent / "probes"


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
        script = (
            "#!/bin/sh\n"
            f'[ -n "$MESH_REPORTS" ] && case " $* " in\n{"".join(cases)}esac\n'
            f'exec {program} "$@"\n'
        )
        # An earlier step may have left a link here.
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_text(script, encoding="utf-8", errors="surrogateescape")
        (folder / name).chmod(0o700)
    return folder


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
