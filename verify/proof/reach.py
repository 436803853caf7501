"""Find new code that only tests call, and changed files that the check never loads."""

import re
from collections.abc import Collection, Sequence

from verify.files.file_types import SOURCE
from verify.files.roles import Role, role_of
from verify.proof.changes import Change
from verify.proof.disabling import Disabling
from verify.proof.head_and_base import Compared
from verify.proof.inline_tests import with_tests_of
from verify.proof.pieces import Piece, Sort
from verify.proof.results import failing, has_failed, passing
from verify.proof.snapshots.shadow import Shadow
from verify.proof.syntax import language_of
from verify.run.fill import SYNTAX_ERROR

_MOST_FUNCTIONS = 60


def only_tests_call(shadow: Shadow, head: str, pieces: Sequence[Piece]) -> list[Piece]:
    """Return the new functions that tests mention by name, and no source mentions again."""
    found = []
    new = [piece for piece in pieces if piece.sort is Sort.NEW_FUNCTION]
    for piece in new[:_MOST_FUNCTIONS]:
        change, word = piece.change, re.split(r"\.|::", piece.spot.name)[-1]
        if not word.isidentifier() or _is_called_implicitly(piece, word):
            continue
        code = with_tests_of(change.name, change.new or "", "", with_doctests=False)
        if len(re.findall(rf"\b{word}\b", code)) > 1:
            continue
        users = set(shadow.names_matching(head, rf"(^|[^[:alnum:]_]){word}([^[:alnum:]_]|$)"))
        roles = {role_of(name) for name in users - {change.name}}
        has_inline_test = len(re.findall(rf"\b{word}\b", change.new or "")) > 1
        if (Role.TEST in roles or has_inline_test) and roles.isdisjoint(
            (Role.SOURCE, Role.SETTING)
        ):
            found.append(piece)
    return found


def _is_called_implicitly(piece: Piece, word: str) -> bool:
    """Whether a decorator may register the function, or a trait or the language call it."""
    lines = (piece.change.new or "").split("\n")
    is_decorated = piece.spot.line > 1 and re.match(r"\s*@\w+\.", lines[piece.spot.line - 2])
    is_special = word.startswith("__") or word in ("constructor", "main", "init")
    return bool(is_decorated) or is_special or piece.spot.name.startswith("<")


def never_loaded(
    disabling: Disabling, sources: Sequence[Change], noticed: Collection[str], compared: Compared
) -> list[str]:
    """Break the files of which nothing was ``noticed``, and see whether the check still passes."""
    suspects = [
        change
        for change in sources
        if change.new is not None and change.name.endswith(SOURCE) and change.name not in noticed
    ]
    tested = [language_of(name) for name in noticed]
    foreign = [change for change in suspects if tested and language_of(change.name) not in tested]
    rest = [change for change in suspects if change not in foreign]
    found = []
    for group in filter(None, (foreign, rest)):
        # A part of the project in another language is worth a run even past the budget.
        if group is foreign or disabling.has_time(compared.head.seconds):
            files = [change.holding(SYNTAX_ERROR.content.decode()) for change in group]
            run = disabling.run_with(files, (), "looking for files that are never loaded")
            is_same = passing(run) >= passing(compared.head) and failing(run) <= failing(
                compared.head
            )
            if (
                is_same
                and run.exit_code is not None
                and has_failed(run) <= has_failed(compared.head)
            ):
                found += [change.name for change in group]
    return found
