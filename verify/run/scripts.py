"""Follow a command through the project's own tasks and scripts."""

import json
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass

from verify.commands.kinds import INTERPRETERS, kinds_of
from verify.files.file_types import SHELL_SOURCE
from verify.run.plan import Plan

_AFTER_INTERPRETER = rf"(?<![\w.-])(?:{INTERPRETERS}|bun|deno|source|uv run)(?: +-[\w-]+)* +"
_START_OF_COMMAND = r"(?:^|[;&|(]|\bexec )[ \t@]*"
# Matches overlap, since the first word of a command may be the interpreter of the next.
_PROGRAM = rf"""(?m)(?=(?:{_AFTER_INTERPRETER}|{_START_OF_COMMAND})["']?([\w$./-]+))"""
_RECIPE = r"(?m)^@?([\w.:/ -]+?)(?: [^:\n]*)?:(?!=)(.*\n(?:[ \t].*\n?|\n)*)"
_TASK_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile")
_MOST_ROUNDS = 5


@dataclass(frozen=True, slots=True)
class Followed:
    text: str
    """The command, with the text of each task and shell script that it may start."""
    programs: frozenset[str]
    """The project's files that are started as programs on the way."""
    helpers: frozenset[str]
    """The shell files that those name, and so may load."""

    @property
    def starters(self) -> frozenset[str]:
        """Those of its programs that are there to start checks, not to be checked."""
        return frozenset(name for name in self.programs if kinds_of([f"./{name}"]))


def follow(plan: Plan) -> Followed:
    tasks = _tasks(plan)
    by_name: dict[str, list[str]] = {}
    for name in plan.hashes:
        by_name.setdefault(posixpath.basename(name), []).append(name)
    text = newest = plan.request.command
    programs: set[str] = set()
    helpers: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        found = [tasks.pop(word) for word in set(re.findall(r"[\w:.-]+", newest)) if word in tasks]
        for written in re.findall(_PROGRAM, newest):
            tail = re.sub(r"^.*\$\w+/", "", posixpath.normpath(written)).lstrip("./")
            for name in by_name.get(posixpath.basename(written), ()):
                if name.lstrip(".").endswith(tail) and name not in programs:
                    programs.add(name)
                    found.append(_shell_text(plan, name))
        for word in set(re.findall(r"[\w.-]+", newest)):
            for name in by_name.get(word, ()):
                if name.endswith(SHELL_SOURCE) and name not in programs | helpers:
                    helpers.add(name)
                    found.append(_shell_text(plan, name))
        newest = "\n".join(found)
        text += f"\n{newest}"
    return Followed(text, frozenset(programs), frozenset(helpers))


def _tasks(plan: Plan) -> dict[str, str]:
    """The text of each package script, make target and just recipe, by its name."""
    tasks: dict[str, str] = {}
    for name in plan.hashes:
        base, found = posixpath.basename(name), []
        if base in ("package.json", "composer.json"):
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                found = list(json.loads(plan.read(name))["scripts"].items())
        elif base in _TASK_FILES:
            found = re.findall(_RECIPE, plan.read(name))
        for task, text in found:
            tasks[task] = f"{tasks.get(task, '')}\n{text}"
    return tasks


def _shell_text(plan: Plan, name: str) -> str:
    text = plan.read(name)
    return text if name.endswith(".sh") or re.match(r"#!.*\b(?:ba|z|da)?sh\b", text) else ""
