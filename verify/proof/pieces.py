"""Cut a change of source into pieces, each of which can be disabled while its names stay."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from scanner.proofs import Spot
from verify.proof.changes import Change
from verify.proof.languages.language import Edit, Item, parameter_names, replacing
from verify.proof.nodes import Node
from verify.proof.syntax import Source, edited, is_same_code, means_the_same, parse
from verify.run.copy.overlay import Replacement

_LOCK_FILE = r".*(?:\.lockb?|-lock\.(?:json|yaml)|go\.sum)"


class Sort(Enum):
    NEW_FUNCTION = auto()
    CHANGED_FUNCTION = auto()
    VALUE = auto()
    REST = auto()
    """What has changed outside the functions and values of a file that has no new name."""
    FILE = auto()
    """A file whose syntax we don't read, or one that was deleted."""


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    change: Change
    spot: Spot
    sort: Sort
    edit: Edit | None = None
    """With none, the whole file gets its old content."""
    emptied: Edit | None = None
    """What to do if its old body no longer compiles."""

    @property
    def is_function(self) -> bool:
        return self.sort in (Sort.NEW_FUNCTION, Sort.CHANGED_FUNCTION)


def pieces_of(changes: Sequence[Change]) -> list[Piece]:
    moved = _departed_functions(changes)
    pieces: list[Piece] = []
    for change in changes:
        old, new = parse(change.name, change.old or ""), parse(change.name, change.new or "")
        whole = Spot(change.name, 1, posixpath.basename(change.name))
        if old and new and change.new is not None:
            own = [*_functions(change, old, new, moved), *_values(change, old, new)]
            if change.old is not None and _has_rest(change.name, old, new):
                own.append(Piece(change, whole, Sort.REST))
            pieces += own
        # A deleted file of a compiled language may define what has moved to another.
        elif not (old and old.language.is_compiled) and not re.fullmatch(_LOCK_FILE, change.name):
            pieces.append(Piece(change, whole, Sort.FILE))
    return pieces


def every_function(change: Change) -> list[Piece]:
    """Return the functions of a file that needn't have changed, each to be emptied."""
    source = parse(change.name, change.new or "")
    return [
        Piece(
            change,
            Spot(change.name, node.line, name),
            Sort.NEW_FUNCTION,
            source.language.emptied(node),
        )
        for name, node in (source.functions.items() if source else ())
        if source
    ]


def disabled(pieces: Collection[Piece], changes: Sequence[Change]) -> list[Replacement]:
    """Return the files in which ``pieces`` are disabled, given all ``changes`` of source."""
    files = []
    for change in dict.fromkeys(piece.change for piece in pieces):
        edits = [piece.edit for piece in pieces if piece.change == change]
        source = parse(change.name, change.new or "")
        if source is None or None in edits:
            files.append(change.undone())
            continue
        made = [edit for edit in edits if edit]
        items = _needed_items(change, made, changes)
        files.append(change.holding(source.language.finished(edited(source.text, made), items)))
    return files


def blamed(pieces: Collection[Piece], output: str) -> set[Piece]:
    """Return the pieces at which a compiler's errors point, or else those of the files named."""
    found: set[Piece] = set()
    in_named_files: set[Piece] = set()
    errors = re.sub(r"(?ms)^warning.*?^$", "", output)
    for change in dict.fromkeys(piece.change for piece in pieces):
        base = re.escape(posixpath.basename(change.name))
        lines = {int(line) for line in re.findall(rf"(?<![\w.-]){base}:(\d+)", errors)}
        own = [piece for piece in pieces if piece.change == change]
        in_named_files.update(own if lines else ())
        found.update(piece for piece, span in _spans(own) if not lines.isdisjoint(span))
    return found or in_named_files


def _spans(pieces: list[Piece]) -> Iterator[tuple[Piece, range]]:
    """Yield the lines that each takes up, once all of them are disabled."""
    shift = 0
    for piece in sorted(pieces, key=lambda piece: piece.edit.start if piece.edit else 0):
        text, edit = piece.change.new or "", piece.edit
        if edit:
            first = text.count("\n", 0, edit.start) + 1 + shift
            shift += edit.text.count("\n") - text.count("\n", edit.start, edit.end)
            yield piece, range(first, first + edit.text.count("\n") + 1)


def _functions(change: Change, old: Source, new: Source, moved: dict[str, Node]) -> Iterator[Piece]:
    language = new.language
    for name, node in new.functions.items():
        before, spot = old.functions.get(name), Spot(change.name, node.line, name)
        if before is None and not is_same_code(moved.get(name), node):
            yield Piece(change, spot, Sort.NEW_FUNCTION, language.emptied(node))
        elif before and not is_same_code(_decorated(before), _decorated(node)):
            edit = language.with_old_body(node, before)
            yield Piece(change, spot, Sort.CHANGED_FUNCTION, edit, language.emptied(node))


def _decorated(function: Node) -> Node:
    parent = function.parent()
    return parent if parent and parent.field("definition") else function


def _values(change: Change, old: Source, new: Source) -> Iterator[Piece]:
    for name, value in new.values.items():
        before = old.values.get(name)
        if value.value is None or (before and is_same_code(before.value, value.value)):
            continue
        spot = Spot(change.name, value.node.line, name)
        if before and before.value:
            yield Piece(change, spot, Sort.VALUE, replacing(value.value, before.value.text()))
        # What a call makes, such as an application or a logger, is needed to load the file.
        elif new.language.nothing and "(" not in re.sub(
            r"\A\(|'.*?'|\".*?\"", "", value.value.text()
        ):
            yield Piece(change, spot, Sort.VALUE, replacing(value.value, new.language.nothing))


def _has_rest(name: str, old: Source, new: Source) -> bool:
    """Whether the old file differs in more than its pieces, and has all that a test could name."""
    if new.functions.keys() - old.functions.keys() or new.values.keys() - old.values.keys():
        return False
    if new.language.exports(new.root) - old.language.exports(old.root):
        return False
    for own, node in new.functions.items():
        if set(parameter_names(node)) - set(parameter_names(old.functions[own])):
            return False
    return not means_the_same(name, _without_pieces(old), _without_pieces(new))


def _without_pieces(source: Source) -> str:
    bodies = (node.field("body") for node in source.functions.values())
    values = (value.value for value in source.values.values())
    imports = (node for node in source.root.children() if re.match("import|use_", node.kind()))
    edits = [replacing(node, "{}") for node in (*bodies, *values) if node]
    return edited(source.text, [*edits, *(replacing(node, "") for node in imports)])


def _departed_functions(changes: Sequence[Change]) -> dict[str, Node]:
    """Return the functions that have left their file. One that arrives unchanged was moved."""
    departed: dict[str, Node] = {}
    for change in changes:
        old, new = parse(change.name, change.old or ""), parse(change.name, change.new or "")
        if old and new:
            departed |= {name: f for name, f in old.functions.items() if name not in new.functions}
    return departed


def _needed_items(change: Change, edits: list[Edit], changes: Sequence[Change]) -> list[Item]:
    """Return what the old file had, the new one lacks, and the old bodies use."""
    old = parse(change.name, change.old or "")
    if old is None:
        return []
    present = _names_in_reach(change, changes)
    lacking = [item for item in old.language.items(old.root) if item.name not in present]
    text, needed = "\n".join(edit.text for edit in edits), set()
    while used := [one for one in lacking if one not in needed and _is_used(one.name, text)]:
        needed.update(used)
        text = "\n".join(item.text for item in used)
    return [item for item in lacking if item in needed]


def _names_in_reach(change: Change, changes: Sequence[Change]) -> set[str]:
    """Return the names that the new file has. In Go, those of its folder's files count too."""
    names = set()
    for other in changes:
        is_beside = other.name.endswith(".go") and posixpath.dirname(
            other.name
        ) == posixpath.dirname(change.name)
        source = parse(other.name, other.new or "") if other == change or is_beside else None
        for item in source.language.items(source.root) if source else ():
            if other == change or not item.is_import:
                names.add(item.name)
    return names


def _is_used(name: str, text: str) -> bool:
    end = "" if name.endswith(".") else r"(?![\w$])"
    return re.search(rf"(?<![\w$]){re.escape(name)}{end}", text) is not None
