"""The check as it applies to the old tests, where it names new ones too."""

import posixpath
import re
from collections.abc import Collection, Iterator

from scanner.shell import split
from verify.commands.kinds import kinds_of
from verify.files.roles import is_test_file


def for_old_tests(command: str, old_names: Collection[str], added: Collection[str]) -> str | None:
    """Return ``command`` without the new tests that it names, or None if it names only those."""
    named = list(_named_tests(command))
    new = [raw for raw, path in named if _holds(path, added) and not _holds(path, old_names)]
    if not new:
        return command
    checks = [simple for simple in split(command) if kinds_of(simple.argv)]
    if len(new) == len(named):
        return None if len(checks) <= 1 else command
    for raw in new:
        command = re.sub(rf"\s+{re.escape(raw)}(?!\S)", "", command)
    return command


def names_outright(command: str, name: str) -> bool:
    return any(_holds(path, [name]) and "." in path for _, path in _named_tests(command))


def _named_tests(command: str) -> Iterator[tuple[str, str]]:
    """Yield each word that could be the path of tests, as written and from the project's root."""
    folder = "."
    for simple in split(command):
        if simple.argv[:1] == ["cd"]:
            folder = posixpath.join(folder, simple.argv[-1])
            continue
        for word in simple.words[1:]:
            path = word.text.partition("::")[0].removesuffix("/...")
            is_subcommand = path in ("test", "spec") and word in simple.words[1:3]
            if is_test_file(path) and not path.startswith("-") and not is_subcommand:
                yield word.raw, posixpath.normpath(posixpath.join(folder, path))


def _holds(path: str, names: Collection[str]) -> bool:
    module = path.replace(".", "/") + ".py"
    return any(name in (path, module) or name.startswith(f"{path}/") for name in names)
