"""A pass of trial merges over ten worktrees of 5,000 files, and what prompts pay for it."""

import statistics

from benchmarks import scenes
from benchmarks.hooks import prompting
from benchmarks.timing import heading, interleaved, report, seconds
from mesh.demo.stage import write

_WORKTREES = 10
_LINES = [f"line {number}\n" for number in range(200)]


def main() -> None:
    files = {f"src/part{n % 100}/file{n}.txt": f"{n}\n" for n in range(4_998)}
    with scenes.installed(scenes.LEXICAL) as stage:
        project = stage.project("api", files | {"shared.txt": "".join(_LINES)})
        worktrees = [stage.worktree(project, f"job{n}") for n in range(_WORKTREES)]
        for number, worktree in enumerate(worktrees):
            lines = list(_LINES)
            # All edit one file, so every pair is merged. The first two edit the same line.
            lines[max(number, 1) * 15] = f"job {number}\n"
            write(worktree / "shared.txt", "".join(lines))
            write(worktree / f"new{number}.txt", "new\n")
        alone, among = stage.start(stage.project("web", files)), stage.start(worktrees[0])

        def survey() -> None:
            found = stage.mesh("conflicts", "--json", cwd=project).json["conflicts"]
            if len(found) != 1:
                raise SystemExit(f"expected one conflict, and found {found}")

        passes = [seconds(survey) for _ in range(7)]
        times = interleaved({"alone": prompting(alone), "among": prompting(among)}, 100)
    heading()
    aside = f"slowest {max(passes):.2f}"
    report(
        "`mesh conflicts`, 10 worktrees of 5,000 files", statistics.median(passes), "s", 2, aside
    )
    ratio = statistics.median(times["among"]) / statistics.median(times["alone"])
    report("A prompt there, against one in a project with no worktrees", ratio, "×")
