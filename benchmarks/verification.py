"""What a clean copy adds to a command, in a repository of 5,000 files."""

import statistics

from benchmarks import notes, scenes
from benchmarks.timing import heading, interleaved, report, seconds

COMMAND = "python -m pytest -q"


def main() -> None:
    files = {f"src/part{n % 100}/file{n}.txt": notes.note(n, "api") for n in range(4_998)}
    files["test_it.py"] = "def test_it():\n    assert True\n"
    with scenes.installed(scenes.LEXICAL) as stage:
        project = stage.project("api", files)
        (project / "HANDOFF.md").write_text(f"1 test passes: `{COMMAND}`\n", encoding="utf-8")

        def verify(*options: str) -> None:
            if (result := stage.mesh("verify", "HANDOFF.md", *options, cwd=project)).exit_code:
                raise SystemExit(result.stdout + result.stderr)

        verify()
        steps = {
            "bare": lambda: seconds(lambda: stage.run(COMMAND.split(), project)),
            "forced": lambda: seconds(lambda: verify("--force")),
            "reused": lambda: seconds(verify),
        }
        median = {name: statistics.median(t) for name, t in interleaved(steps, 9).items()}
    heading()
    aside = f"bare {median['bare']:.2f} s"
    report("`mesh verify` over the bare command", median["forced"] - median["bare"], "s", 1, aside)
    report("`mesh verify` when the run is reused", median["reused"], "s", 0.3)
