"""Which tests or files a command checks, to tell whether one command covers another."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from scanner.proofs import Kind
from scanner.shell import is_assignment, split
from verify.commands.calls import find_runner, read_with
from verify.commands.kinds import kinds_of
from verify.files.roles import holds_test_cases, is_program_text
from verify.runners import RUNNERS
from verify.runners.runner import Runner

_ROOT = "."
_MOST_WRAPPER_WORDS = 8
_ANY_FILTER = " ".join(runner.filters for runner in RUNNERS)


@dataclass(frozen=True, slots=True)
class Selection:
    tool: str
    """The runner, or the task if we can't see which runner that starts."""
    paths: frozenset[str]
    """From the project's root."""
    filters: frozenset[str]

    def covers(self, other: "Selection") -> bool:
        if self.tool != other.tool or not self.filters <= other.filters:
            return False
        return all(self.holds(path) for path in other.paths)

    def holds(self, path: str) -> bool:
        inner = tuple(own + mark for own in self.paths for mark in ("/", "::", "."))
        return _ROOT in self.paths or path in self.paths or path.startswith(inner)

    def widened(self, kind: Kind, files: Sequence[str]) -> "Selection":
        """Return it as a selection of the root, if its paths leave out none of ``files``."""
        if _ROOT in self.paths or not self._is_all(kind, files):
            return self
        return Selection(self.tool, frozenset({_ROOT}), self.filters)

    @property
    def is_whole(self) -> bool:
        return _ROOT in self.paths and not self.filters

    def _is_all(self, kind: Kind, files: Sequence[str]) -> bool:
        if kind != "tests":
            # People lint `src`, and say that lint passes.
            return not any(map(is_program_text, self.paths))
        tests = [name for name in files if holds_test_cases(name)]
        languages = {posixpath.splitext(name)[1] for name in tests if self.holds(name)}
        alike = [name for name in tests if posixpath.splitext(name)[1] in languages]
        return bool(alike) and all(map(self.holds, alike))


def selections(line: str, kind: Kind, cwd: str | None = None, root: str = "") -> list[Selection]:
    """Return one for each check of that kind in ``line``. ``root`` is the checkout's path."""
    folder, found = cwd or _ROOT, []
    for command in split(line):
        argv = list(dropwhile(is_assignment, command.argv))
        if argv[:1] == ["cd"]:
            folder = _joined(folder, argv[-1], root)
        elif kind in kinds_of(argv):
            tool, runner, arguments = _tool(argv)
            operands, filters = _read(arguments, runner)
            paths = {_joined(folder, operand, root) for operand in operands} or {folder}
            found.append(Selection(tool, frozenset(paths), frozenset(filters)))
    return found


def all_covered(wanted: Iterable[Selection], ran: Sequence[Selection]) -> bool:
    return all(any(wider.covers(one) for wider in ran) for one in wanted)


def _tool(argv: list[str]) -> tuple[str, Runner | None, Sequence[str]]:
    for start in range(min(len(argv), _MOST_WRAPPER_WORDS)):
        found = find_runner([posixpath.basename(argv[start]), *argv[start + 1 :]])
        if found and found[0].unwrap is None:
            return found[0].name, *found
    words = [word for word in argv if word not in ("run", "-s", "--silent")]
    length = next((n for n in range(1, len(words)) if kinds_of(words[:n])), len(words))
    return " ".join(words[:length]).removeprefix("./"), None, words[length:]


def _read(arguments: Sequence[str], runner: Runner | None) -> tuple[list[str], list[str]]:
    """Return the operands, and the flags that narrow the run, each with its value."""
    given = read_with(arguments, [runner] if runner else RUNNERS)
    narrowing = (runner.filters if runner else _ANY_FILTER).split()
    return given.operands, [f"{name} {value}" for name, value in given.flags if name in narrowing]


def _joined(folder: str, path: str, root: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.removesuffix("...")))
    return posixpath.relpath(joined, root) if root and joined.startswith("/") else joined
