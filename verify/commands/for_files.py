"""Turn a check into the command that runs some files of tests, whatever the check selects."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence

from scanner.shell import split
from verify.commands.calls import find_runner, read_with

_MOST_WRAPPER_WORDS = 8


def commands_for_files(line: str, names: Sequence[str]) -> Iterator[str]:
    """Yield a command for each runner in ``line`` that can be given files, with its other flags."""
    folder = "."
    for command in split(line):
        argv = list(command.argv)
        if argv[:1] == ["cd"]:
            folder = posixpath.normpath(posixpath.join(folder, argv[-1]))
        elif words := _with_files(argv, [posixpath.relpath(name, folder) for name in names]):
            start = "" if folder == "." else f"cd {shlex.quote(folder)} && "
            yield start + shlex.join(words)


def _with_files(argv: list[str], names: Sequence[str]) -> list[str]:
    for start in range(min(len(argv), _MOST_WRAPPER_WORDS)):
        found = find_runner([posixpath.basename(argv[start]), *argv[start + 1 :]])
        if found and (for_files := found[0].for_files):
            runner, arguments = found
            flags = [
                f"{name}={value}" if value and name.startswith("--") else f"{name} {value}"
                for name, value in read_with(arguments, [runner]).flags
                if name not in runner.filters.split()
            ]
            kept = [word for flag in flags for word in flag.strip().split(" ", 1)]
            return [*argv[: len(argv) - len(arguments)], *for_files(kept, names)]
    return []
