"""Find Claude Code's skills, commands, subagents and plans."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from mesh.agents.agent import Extension


def extensions(config: Path, roots: list[str]) -> Iterator[tuple[str, Extension]]:
    places: list[tuple[Path, str, Extension]] = []
    for folder in dict.fromkeys([config, *(Path(root, ".claude") for root in roots)]):
        places += [
            (folder, "skills/*/[Ss][Kk][Ii][Ll][Ll]", "skill"),
            (folder, "skills/*", "skill"),
            (folder, "commands/**/*", "skill"),
            (folder, "agents/**/*", "agent"),
        ]
        if folder != config:
            places.append((folder, "plans/**/*", "plan"))
    places.append((config, "plugins/cache/*/*/*/skills/*/SKILL", "skill"))
    places.append((config, "plugins/cache/*/*/*/agents/*", "agent"))
    for folder, pattern, kind in places:
        for file in markdown_in(folder, pattern):
            yield file, kind


def markdown_in(folder: Path, pattern: str) -> Iterator[str]:
    with contextlib.suppress(OSError):
        for path in folder.glob(f"{pattern}.[Mm][Dd]"):
            yield os.path.realpath(path)
