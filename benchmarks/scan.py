"""The first scan, beside parsing the same notes' frontmatter with python-frontmatter."""

import time
from collections.abc import Callable
from pathlib import Path

import frontmatter

from benchmarks import notes, scenes
from benchmarks.timing import heading, report
from mesh.workspace import Workspace


def main() -> None:
    heading()
    scanning, parsing = measure(10_000)
    report("First scan of 10,000 notes", scanning / parsing, "× parsing", 3, f"{scanning:.1f} s")
    longer, parsing = measure(100_000)
    report("First scan of 100,000 notes", longer / parsing, "× parsing", 3, f"{longer:.1f} s")


def measure(count: int) -> tuple[float, float]:
    with scenes.installed(scenes.LEXICAL) as stage:
        folders = {name: stage.memory(stage.project(name)) for name in notes.NAMES}
        notes.write_notes(folders, count)
        files = [file for folder in folders.values() for file in folder.iterdir()]
        before = cpu_seconds(lambda: parse(files))
        scanning = cpu_seconds(Workspace(stage.home).scan)
        return scanning, (before + cpu_seconds(lambda: parse(files))) / 2


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def parse(files: list[Path]) -> None:
    for file in files:
        frontmatter.parse(file.read_text(encoding="utf-8"))
