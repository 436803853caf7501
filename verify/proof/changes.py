"""Sort what differs between the base and the head: source, tests, settings and documents."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from verify.files.roles import Role, holds_test_cases, is_program_text, role_of, shadows_a_runner
from verify.proof.inline_tests import with_tests_of
from verify.proof.manifests import splice_json, splice_toml
from verify.proof.snapshots.shadow import Difference, Shadow
from verify.proof.syntax import means_the_same
from verify.proof.terms import Terms
from verify.run.copy.overlay import Replacement

_SPLICERS: dict[str, Callable[[str, str], str]] = {
    "package.json": splice_json,
    "composer.json": splice_json,
    "pyproject.toml": splice_toml,
    "Cargo.toml": splice_toml,
}
_SKIP = r"(?i)skip|xfail|\bx(?:it|describe|test)\b|\.(?:only|todo)\b|#\[ignore|@disabled|@ignore"
_ASSERTION = r"(?m)^.*(?:\bassert|\bexpect\(|\bAssertionError\b).*$"
_CASE = r"(?m)^\s*(?:(?:it|test)(?:\.\w+)?\(|#\[test\]|>>> )"
_MOST_SEARCHES = 50


@dataclass(frozen=True, slots=True)
class Change:
    """One file. If it holds both code and tests, each is a change that leaves the other alone."""

    name: str
    role: Role
    old: str | None
    new: str | None
    mode: str

    @property
    def fate(self) -> str:
        if self.old is None or self.new is None:
            return "added" if self.old is None else "removed"
        skips_more = len(re.findall(_SKIP, self.new)) > len(re.findall(_SKIP, self.old))
        return "skipped" if skips_more else "changed"

    def holding(self, text: str | None) -> Replacement:
        content = None if text is None else text.encode(errors="surrogateescape")
        return Replacement(self.name, content, self.mode)

    def undone(self) -> Replacement:
        return self.holding(self.old)


@dataclass(frozen=True, slots=True)
class Changes:
    names: list[str] = field(default_factory=list)
    parts: list[Change] = field(default_factory=list)
    """Source that means the same as before is a change of documents."""

    def of(self, *roles: Role) -> list[Change]:
        return [change for change in self.parts if change.role in roles]

    @property
    def documents(self) -> list[Change]:
        """The changed documents, including those that code or tests read."""
        return [one for one in self.parts if Role.DOCUMENT in (one.role, role_of(one.name))]

    @property
    def checks(self) -> list[Change]:
        return self.of(Role.TEST, Role.SETTING)

    @property
    def reach_every_test(self) -> bool:
        """Whether a setting has changed, or a helper or data that any test may use."""
        shared = (c for c in self.of(Role.TEST) if c.old is not None and not _has_cases(c))
        return bool(self.of(Role.SETTING)) or any(shared)

    @property
    def fates(self) -> dict[str, str]:
        """What became of each test or setting, new files of test cases aside."""
        old = (c for c in self.checks if c.old is not None or not holds_test_cases(c.name))
        return {change.name: change.fate for change in old}


class Comparison:
    def __init__(self, shadow: Shadow, base: str, head: str, terms: Terms) -> None:
        self._shadow = shadow
        self._base = base
        self._head = head
        self._terms = terms
        self._searches = 0

    def changes(self, is_left_out: Callable[[str], object]) -> Changes:
        changes = Changes()
        for difference in self._shadow.differences(self._base, self._head):
            if not is_left_out(difference.name):
                changes.names.append(difference.name)
                changes.parts.extend(map(_by_meaning, self._parts_of(difference)))
        return changes

    def _parts_of(self, difference: Difference) -> list[Change]:
        name, like = difference.name, difference.old or difference.new
        assert like
        old, new = (self._shadow.text(name, blob) for blob in (difference.old, difference.new))
        whole = Change(name, role_of(name), old, new, like.mode)
        whole = replace(whole, role=self._role_of(whole))
        if old is None or new is None:
            return [whole]
        try:
            role, with_old_checks, with_old_code = self._spliced(whole, old, new)
        except (ValueError, AttributeError):
            return [whole]
        if with_old_checks == new:
            return [replace(whole, role=Role.SOURCE)] if role is Role.SETTING else [whole]
        checks = replace(whole, role=role, old=with_old_checks)
        if with_old_code == new:
            return [checks]
        return [checks, replace(whole, role=Role.SOURCE, old=with_old_code)]

    def _spliced(self, change: Change, old: str, new: str) -> tuple[Role, str, str]:
        """Return what its checks are, the file with its old checks, and with its old code."""
        if splice := _SPLICERS.get(posixpath.basename(change.name)):
            return Role.SETTING, splice(new, old), splice(old, new)
        if change.role is not Role.SOURCE or not self._terms.runs_tests:
            return Role.TEST, new, old
        name, doctests = change.name, self._terms.runs_doctests
        return (
            Role.TEST,
            with_tests_of(name, new, old, doctests),
            with_tests_of(name, old, new, doctests),
        )

    def _role_of(self, change: Change) -> Role:
        name, role = change.name, change.role
        if self._terms.is_set_up_by(name) or (change.old is None and shadows_a_runner(name)):
            return Role.SETTING
        if not self._terms.runs_tests:
            # To a linter, tests are code like any other.
            return Role.SOURCE if role is Role.TEST or name.endswith("conftest.py") else role
        if role is Role.DOCUMENT:
            # Such as a prompt.
            return Role.SOURCE if self._is_read_by_code(name) else role
        is_helper = _lost_an_assertion(change) if is_program_text(name) else True
        if role is Role.SOURCE and is_helper and self._is_only_for_tests(name):
            return Role.TEST
        return role

    def _is_read_by_code(self, name: str) -> bool:
        folder, base = posixpath.split(name)
        if not folder:
            return False
        if is_program_text(name) and self._is_imported(name):
            return True
        return Role.SOURCE in self._users(self._head, rf"""["'/]{re.escape(base)}["']""", name)

    def _is_imported(self, name: str) -> bool:
        """Whether source or a test imports it, though its folder is called ``docs`` or the like."""
        folder, module = map(re.escape, posixpath.splitext(name)[0].split("/")[-2:])
        path = rf"""{folder}([./]{module}|["']| import)"""
        users = self._users(self._head, rf"(import|from|require).*[./]{path}", name)
        return not users.isdisjoint((Role.SOURCE, Role.TEST))

    def _is_only_for_tests(self, name: str) -> bool:
        """Whether the old tests name this file, or its folder, and no source does."""
        words = name.split("/")[-2:]
        if is_program_text(name):
            words = [posixpath.splitext(words[-1])[0]]
        for word in reversed(words):
            if roles := self._users(self._base, re.escape(word), name):
                return Role.TEST in roles and Role.SOURCE not in roles
        return False

    def _users(self, tree: str, pattern: str, name: str) -> set[Role]:
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return set()
        users = set(self._shadow.names_matching(tree, pattern)) - {name}
        return {role_of(user) for user in users if is_program_text(user)}


def _by_meaning(change: Change) -> Change:
    if change.role is Role.SOURCE and means_the_same(
        change.name, change.old or "", change.new or ""
    ):
        return replace(change, role=Role.DOCUMENT)
    return change


def _lost_an_assertion(change: Change) -> bool:
    kept = {line.strip() for line in re.findall(_ASSERTION, change.new or "")}
    return any(line.strip() not in kept for line in re.findall(_ASSERTION, change.old or ""))


def _has_cases(change: Change) -> bool:
    return holds_test_cases(change.name) or bool(re.search(_CASE, change.old or ""))
