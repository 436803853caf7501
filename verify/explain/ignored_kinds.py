"""Tell what part an ignored file could play in a check.

These are guesses from names and contents. A file that a build is seen to write is output whatever
they say, and only `IgnoredKind.HARMLESS` files can be part of a pass.
"""

import posixpath
import re
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

from verify.files.file_types import (
    COMPILED_SOURCE,
    SOURCE,
    WEB_OUTPUT,
    WEB_SOURCE,
    is_binary,
    is_small_generated,
    stem_of,
)
from verify.files.roles import is_settings_file, is_test_file
from verify.run.plan import Plan

_OUTPUT_FOLDER = r"dist|_?build|out|target|obj|cmake-build.*|\..+"
_OUTPUT_MARKS = {"CMakeCache.txt", "staticfiles.json", "build.ninja"}
_THIRD_PARTY = {"vendor", "third_party", "deps", "external", "node_modules", "site-packages"}
_CONFIGURATION = r"(?i)(?:.*[._-])?(?:config|conf|settings|env|local)|(?:settings|config)[._-].*"
_MOST_LOOKED_AT = 200
_HEADER = 600


class IgnoredKind(IntEnum):
    """The part that an ignored file could play, from the most harmless to the least."""

    HARMLESS = 1
    """Empty folders and small generated files. They come along."""
    LOCAL = 2
    """Configuration, data and other people's code. They come only on the person's word."""
    OUTPUT = 3
    """What a build made. It may be stale, so it is made afresh."""
    SOURCE = 4
    """Code that nobody else would get. Needing it refutes a claim."""


class IgnoredKinds:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._newest: dict[tuple[str, ...], int] = {}
        self._web_folders: dict[str, list[str]] = {}
        """By a file's stem, the folders of the tree that hold such a source."""
        for name in plan.listing.files:
            if name.endswith(WEB_SOURCE):
                self._web_folders.setdefault(stem_of(name), []).append(posixpath.dirname(name))

    def of(self, name: str, is_in_output_folder: bool) -> IgnoredKind:
        path = self._plan.checkout / name
        if name in self._plan.listed_output:
            return IgnoredKind.HARMLESS if self.is_fresh(name) else IgnoredKind.OUTPUT
        if not _THIRD_PARTY.isdisjoint(name.split("/")[:-1]):
            return IgnoredKind.LOCAL
        if self._is_compiled_from_the_tree(name) or is_binary(path):
            return IgnoredKind.OUTPUT
        # Frameworks keep their generated types in a hidden folder, beside their bundles.
        is_frameworks = re.search(r"(?:^|/)\.[\w-]+/(?:.+/)?[^/]+\.ts$", name) is not None
        if is_in_output_folder and not is_frameworks:
            return IgnoredKind.OUTPUT
        # A header must not let in a file that decides what the runner does.
        if is_small_generated(path) and not is_settings_file(name):
            return IgnoredKind.OUTPUT if self._is_outdated(name) else IgnoredKind.HARMLESS
        if is_in_output_folder:
            return IgnoredKind.OUTPUT
        if not name.endswith(SOURCE) or name.endswith(".sql"):
            return IgnoredKind.LOCAL
        return (
            IgnoredKind.LOCAL if re.fullmatch(_CONFIGURATION, stem_of(name)) else IgnoredKind.SOURCE
        )

    def is_output_folder(self, folder: str, files: Sequence[str]) -> bool:
        if not _OUTPUT_MARKS.isdisjoint(map(posixpath.basename, files)):
            return True
        code = [name for name in files if name.endswith(SOURCE)]
        compiled = [name for name in code if self._is_compiled_from_the_tree(name)]
        if compiled and 2 * len(compiled) >= len(code):
            return True
        if not re.fullmatch(_OUTPUT_FOLDER, posixpath.basename(folder)):
            return False
        # A package that happens to be called `build` is source, and `out` may hold only data.
        return any(
            name.endswith(WEB_OUTPUT) or is_binary(self._plan.checkout / name)
            for name in files[:_MOST_LOOKED_AT]
        ) or any("/build/lib" in f"/{name}" for name in code)

    def _is_outdated(self, generated: str) -> bool:
        """Whether a file that its header or its own name points to has been written since."""
        plan = self._plan
        header, stem = plan.read(generated)[:_HEADER], stem_of(generated)
        named = set(re.findall(r"[\w.-]+\.\w+", header))
        for name in plan.hashes:
            base = posixpath.basename(name)
            is_namesake = re.split(r"[_.]", stem)[0] == stem_of(name) and not is_test_file(name)
            is_schema = is_namesake and Path(name).suffix != Path(generated).suffix
            if (base in named or is_schema) and _is_later(plan.checkout, name, generated):
                return True
        return False

    def _is_compiled_from_the_tree(self, name: str) -> bool:
        """Say whether it has a source in the tree, as `lib/a.js` has in `src/a.ts`."""
        if not name.endswith(WEB_OUTPUT):
            return False
        folder = posixpath.dirname(name)
        for origin in self._web_folders.get(stem_of(name), ()):
            package, is_in_src, _ = f"/{origin}/".partition("/src/")
            is_beside_src = f"/{folder}".startswith(f"{package}/") and "/src/" not in f"/{folder}/"
            if origin == folder or (is_in_src and is_beside_src):
                return True
        return False

    def is_fresh(self, name: str) -> bool:
        """Whether output is newer than all the source that it could have been made from."""
        checkout = self._plan.checkout
        suffixes = SOURCE
        if name.endswith(WEB_OUTPUT):
            suffixes = WEB_SOURCE
        elif is_binary(checkout / name):
            suffixes = COMPILED_SOURCE
        if suffixes not in self._newest:
            sources = [source for source in self._plan.hashes if source.endswith(suffixes)]
            if suffixes is not COMPILED_SOURCE:
                sources = [source for source in sources if _may_be_built(source)]
            self._newest[suffixes] = max((_written(checkout / s) for s in sources), default=0)
        return _written(checkout / name) >= self._newest[suffixes]


def _may_be_built(source: str) -> bool:
    return not is_test_file(source) and ".config." not in source


def _is_later(checkout: Path, name: str, other: str) -> bool:
    return _written(checkout / name) > _written(checkout / other)


def _written(path: Path) -> int:
    try:
        return path.lstat().st_mtime_ns
    except FileNotFoundError:
        return 0
