"""``mesh doctor``."""

from dataclasses import asdict
from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, say, working
from mesh.runtime.home import Home

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


def doctor(
    self_test: Annotated[
        bool, typer.Option("--self-test", help="Also play the demo's story on this machine.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the installation, and say how to fix what is wrong. Exits 1 on a problem.

    Example: mesh doctor --self-test
    """
    from mesh.doctor.examine import examine
    from mesh.doctor.self_test import play_story

    findings = examine(Home.locate())
    if self_test:
        with working("Playing the story") as progress:
            findings.append(play_story(progress))
    if as_json:
        emit({"findings": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            line = f"{finding.status:<8} {finding.check:<9} {finding.message}"
            say(line, _COLOURS[finding.status])
            if finding.fix:
                say(f"{'':19}Fix: {finding.fix}")
    raise typer.Exit(int(any(finding.status == "problem" for finding in findings)))
