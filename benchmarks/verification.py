"""What a clean copy adds to a command, in a repository of 5,000 files.

``MESH_TEST_RELEASE`` may name the ``mesh`` command of another version, to time it side by side.
"""

import os
import statistics
from contextlib import ExitStack

from benchmarks import notes, scenes
from benchmarks.timing import heading, interleaved, report, report_on_floor, seconds
from mesh.demo.stage import Stage, write
from mesh.runtime import processes

COMMAND = "python -m pytest -q"
_CLAIM = f"1 test passes: `{COMMAND}`\n"


def main() -> None:
    release = os.environ.get("MESH_TEST_RELEASE")
    with ExitStack() as stack:
        stage = stack.enter_context(scenes.installed(scenes.LEXICAL))
        project = Project(stage, processes.command("mesh"))
        steps = {"bare": project.bare, "anew": project.anew, "reused": project.reused}
        if release:
            other = stack.enter_context(scenes.installed(scenes.LEXICAL))
            steps["release"] = Project(other, [release]).anew
        times = interleaved(steps, 15)
    median = {name: statistics.median(values) for name, values in times.items()}
    overhead = median["anew"] - median["bare"]
    heading()
    report("`mesh verify` over the bare command", overhead, "s", 1, f"bare {median['bare']:.2f} s")
    if release:
        earlier = median["release"] - median["bare"]
        report("The same, against the release", overhead / earlier, "×", 1.25, f"{earlier:.2f} s")
    report_on_floor("`mesh verify` when the run is reused", median["reused"], times, 15)


class Project:
    """A project whose claim has been verified once, by the command ``mesh``."""

    def __init__(self, stage: Stage, mesh: list[str]) -> None:
        files = {f"src/part{n % 100}/file{n}.txt": notes.note(n, "api") for n in range(4_998)}
        files["test_it.py"] = "def test_it():\n    assert True\n"
        self.stage, self.mesh = stage, mesh
        self.folder = stage.project("api", files)
        write(self.folder / "EARLIER.md", _CLAIM)
        self.anew()

    def bare(self) -> float:
        return seconds(lambda: self.stage.run(COMMAND.split(), self.folder))

    def anew(self) -> float:
        write(self.folder / "HANDOFF.md", _CLAIM)
        return seconds(lambda: self._verify("HANDOFF.md", "--force"))

    def reused(self) -> float:
        return seconds(lambda: self._verify("EARLIER.md"))

    def _verify(self, *arguments: str) -> None:
        result = self.stage.run([*self.mesh, "verify", *arguments], self.folder)
        if result.exit_code:
            raise SystemExit(result.stdout + result.stderr)
