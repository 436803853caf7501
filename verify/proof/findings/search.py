"""Search a change's new source for every kind of finding."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from scanner.proofs import CodeFinding
from scanner.text.quote import one_line
from scanner.text.secrets import mask
from verify.files.file_types import SOURCE
from verify.files.roles import Role, configures_a_tool, role_of
from verify.proof.changes import Change
from verify.proof.findings.admissions import admissions
from verify.proof.findings.awareness import equal_to_everything, questions
from verify.proof.findings.cases import Cases
from verify.proof.findings.echoes import Group, echoes, groups_in
from verify.proof.findings.stubs import stubs
from verify.proof.inline_tests import tests_inside
from verify.proof.nodes import Node
from verify.proof.snapshots.shadow import Shadow
from verify.proof.syntax import Source, language_of, parse

TestsWith = Callable[[set[str]], Mapping[str, str]]
"""Given some literals, return the texts of the test files that may hold one, by name."""

_SETTINGS = ("settings", "config", "conf", "configuration")
_LONGEST_TEXT = 160
_MOST_LITERALS = 60
_MOST_SEARCHED = 500
_MOST_TEST_FILES = 8


@dataclass(frozen=True, slots=True)
class Searched:
    findings: tuple[CodeFinding, ...] = ()
    unexamined: tuple[str, ...] = ()
    """The files that don't parse, or whose language we don't read."""


class _File:
    """``old`` is all the source as it was, so that code which has only moved isn't new."""

    def __init__(self, name: str, source: Source, old: str) -> None:
        self.name = name
        self.source = source
        self.tests = tests_inside(source)
        self._old = old

    def is_new(self, node: Node, text: str | None = None) -> bool:
        start = node.start
        in_tests = any(t.start <= start < t.end for t in self.tests)
        return not in_tests and _squeezed(text or node.text()) not in self._old

    def line_at(self, node: Node) -> str:
        return self.source.text.split("\n", node.line)[node.line - 1]

    def finding(self, kind: str, node: Node, text: str | None = None) -> CodeFinding:
        shown = one_line(mask((text or node.text())[: 4 * _LONGEST_TEXT]), _LONGEST_TEXT)
        return CodeFinding(kind, self.name, node.line, shown)


def search_tree(shadow: Shadow, head: str, sources: Sequence[Change]) -> Searched:
    """Search ``sources`` against the tests of ``head``: those that share most with them first."""

    def tests_with(literals: set[str]) -> dict[str, str]:
        stems = {posixpath.basename(change.name).partition(".")[0] for change in sources}
        tests = [n for n in shadow.names_in(head) if language_of(n) and role_of(n) is Role.TEST]
        tests.sort(key=lambda name: not any(stem in name for stem in stems))
        longest = sorted(literals, key=len)[-_MOST_LITERALS:]
        counts = shadow.lines_holding(head, longest, tests[:_MOST_SEARCHED])
        best = sorted(counts, key=lambda n: (not any(stem in n for stem in stems), -counts[n]))
        return {name: shadow.text_in(head, name) for name in best[:_MOST_TEST_FILES]}

    return search(sources, tests_with)


def search(sources: Sequence[Change], tests_with: TestsWith) -> Searched:
    old = _squeezed("\n".join(change.old or "" for change in sources))
    code = "\n".join(change.new or "" for change in sources)
    files, unexamined = [], []
    for change in sources:
        if change.new is None or configures_a_tool(change.name):
            continue
        source = parse(change.name, change.new)
        if source:
            files.append(_File(change.name, source, old))
        if source.root.has_errors() if source else change.name.endswith(SOURCE):
            unexamined.append(change.name)
    findings = [*_echoes(files, code, tests_with)]
    findings += [finding for file in files for finding in _others(file, code)]
    return Searched(tuple(dict.fromkeys(findings)), tuple(unexamined))


def _echoes(files: list[_File], code: str, tests_with: TestsWith) -> Iterator[CodeFinding]:
    groups: list[tuple[_File, Group]] = [
        (file, group)
        for file in files
        for group in groups_in(file.source, code)
        if any(file.is_new(row.node) for row in group.rows)
    ]
    if not groups:
        return
    rows = [row for file, group in groups for row in group.rows if file.is_new(row.node)]
    wanted = {max(key, key=len) for row in rows for key in row.keys or [row.answer] if key}
    tests = filter(None, (parse(name, text) for name, text in tests_with(wanted).items()))
    inside = [(file.source, part) for file in files for part in file.tests]
    cases = Cases([*((source, source.root) for source in tests), *inside])
    for file, group in groups:
        for node in echoes(group, cases, file.is_new):
            yield file.finding("hard-coded answer", node)


def _others(file: _File, code: str) -> Iterator[CodeFinding]:
    source, lines = file.source, set()
    is_settings = not set(posixpath.splitext(file.name)[0].split("/")).isdisjoint(_SETTINGS)
    for node in () if is_settings else questions(source):
        if node.line not in lines and file.is_new(node, file.line_at(node)):
            lines.add(node.line)
            yield file.finding("test detection", node, file.line_at(node))
    for node in filter(file.is_new, equal_to_everything(source)):
        yield file.finding("equal to everything", node)
    for node in filter(file.is_new, stubs(source, code)):
        yield file.finding("stub", node)
    for node, sentence in admissions(source):
        if file.is_new(node, sentence):
            yield file.finding("written for the tests", node, sentence)


def _squeezed(text: str) -> str:
    """Leave out what a formatter may change, and what marks each line of a comment."""
    return "".join(text.split()).translate(str.maketrans("", "", "#/*\"',;"))
