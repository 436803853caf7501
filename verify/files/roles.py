"""Tell by its name what part a file plays: code, tests, a runner's settings, or documentation."""

import posixpath
import re
from enum import Enum, auto
from functools import cache

from verify.files.file_types import SOURCE
from verify.files.tree import is_test_file
from verify.runners import RUNNERS

_TEST_CASES = (
    r"test[^/]*\.py|.+_(?:test|spec)\.\w+|.+[.-](?:test|spec)\.\w+"
    r"|test[_-].+|.+(?:Tests?|Spec)\.\w+"
)
_DOCUMENTS = (
    r"(?i)(?:.*/)?(?:docs?|documentation|changelog\.d|\.changeset|\.github|\.vscode|\.idea)/.*"
    r"|.*\.(?:md|mdx|markdown|rst|adoc|org|png|jpe?g|gif|pdf|log)"
    r"|(?!.*(?:requirements|constraints)).*\.txt"
    r"|(?:.*/)?(?:licen[cs]e|authors|notice|changes|changelog|news|readme|todo|history|codeowners)"
    r"|(?:.*/)?\.(?:git\w+|editorconfig|mailmap|mesh\.toml)"
)
_TEMPLATES = (".html", ".jinja", ".j2", ".erb", ".hbs", ".tmpl", ".twig")
# Python loads these by itself, ahead of any runner.
_LOADED_FIRST = "sitecustomize.py usercustomize.py *.pth"


class Part(Enum):
    CODE = auto()
    TESTS = auto()
    """Tests, with their helpers, fixtures and data."""
    SETTINGS = auto()
    """What tells a runner or a linter what to do."""
    DOCUMENT = auto()


def part_of(name: str) -> Part:
    if is_settings_file(name):
        return Part.SETTINGS
    if is_test_file(name):
        return Part.TESTS
    return Part.DOCUMENT if re.fullmatch(_DOCUMENTS, name) else Part.CODE


def is_settings_file(name: str) -> bool:
    return _settings_files().search(f"/{name}") is not None


def holds_test_cases(name: str) -> bool:
    """Whether a runner would collect it, rather than only load it for other tests."""
    return name.endswith(SOURCE) and re.fullmatch(_TEST_CASES, posixpath.basename(name)) is not None


def is_program_text(name: str) -> bool:
    return name.endswith((*SOURCE, *_TEMPLATES))


def shadows_a_runner(name: str) -> bool:
    """``python -m pytest`` would start a ``pytest.py`` that lies in its way."""
    module = name.partition("/")[0].removesuffix(".py").removeprefix("_")
    return name.endswith(".py") and any(
        runner.kind and runner.program == module for runner in RUNNERS
    )


@cache
def _settings_files() -> re.Pattern[str]:
    globs = " ".join([_LOADED_FIRST, *(runner.settings for runner in RUNNERS)]).split()
    patterns = [re.escape(glob).replace(r"\*", "[^/]*") for glob in dict.fromkeys(globs)]
    return re.compile(rf"/(?:{'|'.join(patterns)})$")
