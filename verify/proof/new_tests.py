"""Find out whether new tests notice any of the project's code."""

import re

from verify.files.file_types import SOURCE, stem_of
from verify.files.roles import Role, configures_a_tool, role_of
from verify.proof.changes import Change, Changes
from verify.proof.disabling import Disabling
from verify.proof.inline_tests import with_tests_of
from verify.proof.pieces import Piece, every_function
from verify.proof.results import has_failed
from verify.proof.snapshots.shadow import Blob, Shadow
from verify.proof.syntax import parse
from verify.run.fill import SYNTAX_ERROR

_MOST_FILES = 300


def noticing_any_code(
    shadow: Shadow, head: str, changes: Changes, disabling: Disabling, tests: set[str]
) -> set[str]:
    """Empty the functions that ``tests`` mention and, if none fails then, every function."""
    files = [
        Change(name, Role.SOURCE, None, shadow.read(name, blob).decode(errors="replace"), blob.mode)
        for name, blob in _sources(shadow, head, changes).items()
    ]
    functions = [piece for file in files for piece in _own_functions(file)]
    if not functions:
        broken = [file.holding(SYNTAX_ERROR.content.decode()) for file in files]
        is_noticed = has_failed(disabling.run_with(broken, tests, "running on broken source"))
        return tests if is_noticed else set()
    added = "\n".join(_added_lines(change) for change in changes.of(Role.TEST))
    words = set(re.findall(r"\w+", added))
    named = [piece for piece in functions if re.split(r"\.|::", piece.spot.name)[-1] in words]
    found = disabling.noticing(named, tests) if named else set()
    return found or disabling.noticing(functions, tests)


def _sources(shadow: Shadow, head: str, changes: Changes) -> dict[str, Blob]:
    """Return the source files. In a large project, keep those that the tests mention."""
    text = "\n".join(change.new or "" for change in changes.of(Role.TEST))
    blobs = shadow.files_in(head)
    names = [name for name in blobs if name.endswith(SOURCE) and role_of(name) is Role.SOURCE]
    names.sort(key=lambda name: stem_of(name) not in text)
    return {name: blobs[name] for name in names[:_MOST_FILES] if not configures_a_tool(name)}


def _own_functions(file: Change) -> list[Piece]:
    """Return a file's functions, without the tests inside it."""
    code = parse(file.name, with_tests_of(file.name, file.new or "", "", with_doctests=False))
    return [piece for piece in every_function(file) if code and piece.spot.name in code.functions]


def _added_lines(change: Change) -> str:
    old = set((change.old or "").splitlines())
    return "\n".join(line for line in (change.new or "").splitlines() if line not in old)
