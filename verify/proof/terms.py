"""What a check tells about which of a project's files do the checking."""

import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from scanner.proofs import Run
from verify.commands.kinds import kinds_of, kinds_of_line
from verify.files.file_types import SHELL_SOURCE
from verify.files.roles import is_program_text, is_settings_file
from verify.run.plan import Plan
from verify.run.scripts import Followed, follow

_SETTINGS_OPTION = (
    r"(?<!\S)(-c|-p|--project|--[\w-]*(?:config|rcfile|settings|ignore-path)[\w-]*)"
    r"""[ =]["']?([\w./-]+)"""
)
_NAMED_AFTER_A_TOOL = r"\.?(?P<tool>[\w-]+?)(?P<mark>rc|ignore|[._-]conf(?:ig)?)?(?:\.\w+)?"
# Many linters leave out what these name.
_IGNORE_FILES = (".gitignore", ".ignore")


@dataclass(frozen=True, slots=True)
class Terms:
    runs_tests: bool
    lints: bool
    """It may start a linter or a type checker."""
    runs_doctests: bool
    scripts: Collection[str]
    """The project's own files that start it."""
    named_settings: Collection[str]
    """What it passes to options such as ``--config``."""
    tools: Collection[str]

    def is_set_up_by(self, name: str) -> bool:
        """Whether this check, in particular, takes its orders from that file."""
        base = posixpath.basename(name)
        if name in self.scripts or any(f"/{name}".endswith(f"/{n}") for n in self.named_settings):
            return True
        if base in _IGNORE_FILES:
            return self.lints
        named = re.fullmatch(_NAMED_AFTER_A_TOOL, base)
        if named is None or named["tool"] not in self.tools:
            return False
        return bool(named["mark"]) or not is_program_text(name)


def terms_of(plan: Plan, runs: Iterable[Run]) -> Terms:
    """Read the terms off a check. Its ``runs`` show when a task of another name runs tests."""
    kinds = kinds_of_line(plan.request.command)
    has_counted_tests = any(run.passed is not None for run in runs)
    followed = follow(plan)
    words = set(re.findall(r"[\w-]+", followed.text))
    tools = {word: kinds_of([word, "--check"]) for word in words}
    all_kinds = {*kinds, *(kind for found in tools.values() for kind in found)}
    settings = (plan.read(name) for name in plan.hashes if is_settings_file(name))
    return Terms(
        runs_tests="tests" in kinds or not kinds or has_counted_tests,
        lints=bool(all_kinds & {"lint", "types"}),
        runs_doctests=any("doctest" in text for text in (followed.text, *settings)),
        scripts=_scripts(plan, followed),
        named_settings=_named_settings(followed.text),
        tools={word for word, found in tools.items() if found},
    )


def _named_settings(text: str) -> set[str]:
    """Return the files given as settings. Source after ``-c`` is a compiler's input."""
    return {
        posixpath.normpath(name).lstrip("/")
        for option, name in re.findall(_SETTINGS_OPTION, text)
        if option.startswith("--") or not is_program_text(name)
    }


def _scripts(plan: Plan, followed: Followed) -> set[str]:
    """Return the scripts that start checks, going by their names and their lines."""
    scripts = set(followed.starters)
    for name in followed.programs:
        is_shell = name.endswith(SHELL_SOURCE) or not is_program_text(name)
        if is_shell and any(map(kinds_of_line, plan.read(name).splitlines())):
            scripts.add(name)
    # A script that is only named may be what a linter looks at.
    if "tests" in kinds_of_line(plan.request.command):
        for name in followed.helpers:
            if any("tests" in kinds_of_line(line) for line in plan.read(name).splitlines()):
                scripts.add(name)
    return scripts
