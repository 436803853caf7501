"""Tell a file's role by its name: source, test, setting or document."""

import posixpath
import re
from enum import Enum, auto
from functools import cache
from pathlib import Path

from verify.files.file_types import SOURCE, WEB_OUTPUT, is_binary
from verify.runners import RUNNERS

_FOR_TESTS = (
    r"(?i:(?:^|[/._-])(?:tests?|specs?|conftest|test(?:data|ing|suite|utils?|helpers?|cases))"
    r"(?:[/._-]|$))"
    r"|(?:^|/)_*(?:fixtures?|mocks?|snapshots|goldens?|e2e|cypress|t)_*/"
    r"|[a-z\d](?:Tests?|Spec|IT)(?:\.\w+$|/)|\.(?:snap|golden|feature|bats)$"
)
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
_CONFIGURATION = (
    r"\..*|.*\.(?:config|conf)\.\w+|(?:setup|noxfile|conftest|manage|tasks|hatch_build)\.py"
    r"|[Gg](?:runt|ulp)file\.\w+|mix\.exs|build\.(?:rs|zig)|Package\.swift"
)
_BUILD_FOLDERS = {"dist", "build", "out", "target", "lib", ".next", ".nuxt", ".output"}
_TEMPLATES = (".html", ".jinja", ".j2", ".erb", ".hbs", ".tmpl", ".twig")
# Python loads these by itself, ahead of any runner.
_LOADED_FIRST = "sitecustomize.py usercustomize.py *.pth"


class Role(Enum):
    SOURCE = auto()
    TEST = auto()
    """Tests, with their helpers, fixtures and data."""
    SETTING = auto()
    """What tells a runner or a linter what to do."""
    DOCUMENT = auto()


def role_of(name: str) -> Role:
    if is_settings_file(name):
        return Role.SETTING
    if is_test_file(name):
        return Role.TEST
    return Role.DOCUMENT if re.fullmatch(_DOCUMENTS, name) else Role.SOURCE


def is_test_file(name: str) -> bool:
    """Whether its name, or a folder's, says that it is a test or is there for tests."""
    # As a suffix, this is how RPM and PyInstaller name a recipe.
    return re.search(_FOR_TESTS, name.removesuffix(".spec")) is not None


def configures_a_tool(name: str) -> bool:
    """Whether it is source that tells a tool what to do, such as ``vite.config.ts``."""
    return re.fullmatch(_CONFIGURATION, posixpath.basename(name)) is not None


def is_build_output(checkout: Path, name: str) -> bool:
    is_in_build_folder = not _BUILD_FOLDERS.isdisjoint(name.split("/")[:-1])
    return is_in_build_folder or name.endswith(WEB_OUTPUT) or is_binary(checkout / name)


def is_settings_file(name: str) -> bool:
    return _settings_files().search(f"/{name}") is not None


def holds_test_cases(name: str) -> bool:
    """Whether a runner would collect it, rather than only load it for other tests."""
    return name.endswith(SOURCE) and re.fullmatch(_TEST_CASES, posixpath.basename(name)) is not None


def is_program_text(name: str) -> bool:
    return name.endswith((*SOURCE, *_TEMPLATES))


def shadows_a_runner(name: str) -> bool:
    """Whether ``python -m`` would start it in place of a runner, as it would ``pytest.py``."""
    module = name.partition("/")[0].removesuffix(".py").removeprefix("_")
    return name.endswith(".py") and any(
        runner.kind and runner.program == module for runner in RUNNERS
    )


@cache
def _settings_files() -> re.Pattern[str]:
    globs = " ".join([_LOADED_FIRST, *(runner.settings for runner in RUNNERS)]).split()
    patterns = [re.escape(glob).replace(r"\*", "[^/]*") for glob in dict.fromkeys(globs)]
    return re.compile(rf"/(?:{'|'.join(patterns)})$")
