"""Tell which Git commands in a shell line would stash, discard or switch away uncommitted work."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from mesh.client.mesh_shell import Command, commands

_VERBS = ("stash", "reset", "checkout", "switch", "restore", "clean")
_HARMLESS_STASHES = ("list", "show", "pop", "apply", "drop", "clear", "create", "store")
_OPTIONS_OF_GIT_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_OPTIONS_WITH_A_VALUE = ("-m", "--message", "-s", "--source", "-e", "--exclude", "-b", "-B")
_LONGEST_LINE = 20_000


@dataclass(frozen=True, slots=True)
class Disturbance:
    folder: str
    paths: tuple[str, ...]
    """What it is limited to, if it is."""

    def reaches(self, file: str) -> bool:
        return not self.paths or any(f"{file}/".startswith(f"{path}/") for path in self.paths)


def disturbances(line: str, cwd: str) -> Iterator[Disturbance]:
    for command in commands(line[:_LONGEST_LINE], cwd) if "git" in line else ():
        if command.program != "git":
            continue
        action = from_its_verb(command)
        if action.program in _VERBS and not _is_harmless(action):
            yield Disturbance(action.cwd, _paths(action))


def from_its_verb(command: Command) -> Command:
    """Leave out ``git`` and its own options, and follow ``-C``."""
    rest = Command(command.cwd, command.words[1:])
    while rest.words and rest.words[0].startswith("-"):
        option = rest.words.pop(0)
        if option in _OPTIONS_OF_GIT_WITH_A_VALUE and rest.words:
            value = rest.words.pop(0)
            rest.cwd = rest.path(value) if option == "-C" else rest.cwd
    return rest


def _is_harmless(command: Command) -> bool:
    verb, *words = command.words
    letters = "".join(word[1:] for word in words if word[:1] == "-" and word[:2] != "--")
    if not words:
        return verb in ("checkout", "switch", "restore")
    if "--help" in words or "-h" in words:
        return True
    if verb == "stash":
        return words[0] in _HARMLESS_STASHES
    if verb == "restore":
        is_of_the_files = "--worktree" in words or "W" in letters
        return ("--staged" in words or "S" in letters) and not is_of_the_files
    if verb == "clean":
        return "--dry-run" in words or "n" in letters
    return verb == "reset" and "--soft" in words


def _paths(command: Command) -> tuple[str, ...]:
    verb, *words = command.words
    if "--" in words:
        named = words[words.index("--") + 1 :]
    elif verb == "switch":
        named = []
    else:
        pairs = zip([verb, *words], words, strict=False)
        named = [w for before, w in pairs if w[:1] != "-" and before not in _OPTIONS_WITH_A_VALUE]
        if verb not in ("restore", "clean"):
            named = [word for word in named if os.path.lexists(command.path(word))]
    # A pattern may match anything.
    if any(character in word for word in named for character in "*?[:$"):
        return ()
    return tuple(map(command.path, named))
