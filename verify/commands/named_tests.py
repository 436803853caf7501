"""Find the test files that a command names."""

import posixpath
from pathlib import Path

from scanner.shell import split
from verify.commands.grammar import LONGEST, change_folder, relative_to
from verify.files.tree import CACHES, is_test_file
from verify.runners.arguments import Refused, inside


def named_files(command: str, checkout: Path) -> list[str]:
    """The existing test files that ``command`` names, relative to ``checkout``."""
    found: set[Path] = set()
    folder = "."
    for simple in split(command[:LONGEST]):
        words = [relative_to(word, checkout).partition("::")[0] for word in simple.argv]
        try:
            if len(words) == 2 and words[0] == "cd":
                folder = change_folder(folder, words[1])
                continue
        except Refused:
            break
        for word in words[1:]:
            if word and not word.startswith("-"):
                found.update(_test_files(checkout, posixpath.join(folder, word)))
    return sorted(path.relative_to(checkout).as_posix() for path in found)


def _test_files(checkout: Path, word: str) -> list[Path]:
    try:
        name = inside(posixpath.normpath(word.removesuffix("...")))
        named = [*checkout.glob(name)] if "*" in name else [checkout / name]
        named.append(checkout / f"{name.replace('.', '/').lstrip('/')}.py")
        files = [path for path in named if path.is_file() and is_test_file(word)]
        for folder in filter(Path.is_dir, named):
            files += _test_files_under(folder, checkout)
    except (Refused, OSError, ValueError):
        return []
    return files


def _test_files_under(folder: Path, checkout: Path) -> list[Path]:
    files = []
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in CACHES or path.name == "pyvenv.cfg":
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            files += _test_files_under(path, checkout)
        elif path.is_file() and is_test_file(path.relative_to(checkout).as_posix()):
            files.append(path)
    return files
