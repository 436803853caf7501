"""The first scan, beside parsing the same notes' frontmatter with python-frontmatter."""

from pathlib import Path

import frontmatter

from benchmarks import notes, scenes
from benchmarks.timing import heading, report, seconds
from mesh.workspace import Workspace


def main() -> None:
    heading()
    scanning, parsing = measure(10_000)
    report("First scan of 10,000 notes", scanning / parsing, "× parsing", 6, f"{scanning:.1f} s")
    longer, parsing = measure(100_000)
    report("First scan of 100,000 notes", longer / parsing, "× parsing", 6, f"{longer:.1f} s")


def measure(count: int) -> tuple[float, float]:
    with scenes.installed(scenes.LEXICAL) as stage:
        folders = {name: stage.memory(stage.project(name)) for name in notes.NAMES}
        notes.write_notes(folders, count)
        files = [file for folder in folders.values() for file in folder.iterdir()]
        before = seconds(lambda: parse(files))
        scanning = seconds(Workspace(stage.home).scan)
        return scanning, (before + seconds(lambda: parse(files))) / 2


def parse(files: list[Path]) -> None:
    for file in files:
        frontmatter.parse(file.read_text(encoding="utf-8"))
