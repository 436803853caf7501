"""What has changed since the starting point, and the two trees that cross old with new."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from verify.files.roles import (
    Part,
    holds_test_cases,
    is_program_text,
    part_of,
    shadows_a_runner,
)
from verify.proof.inline_tests import fixed_tests, has_rust_tests, splice_rust
from verify.proof.manifests import splice_json, splice_toml
from verify.proof.meaning import means_the_same
from verify.proof.snapshots.shadow import Blob, Difference, Shadow
from verify.proof.suppressions import newly_silenced
from verify.proof.terms import Terms
from verify.run.copy.overlay import Replacement

_SPLICERS: dict[str, Callable[[str, str], str]] = {
    "package.json": splice_json,
    "composer.json": splice_json,
    "pyproject.toml": splice_toml,
    "Cargo.toml": splice_toml,
}
_SKIP = r"(?i)skip|xfail|\bx(?:it|describe|test)\b|\.(?:only|todo)\b|#\[ignore|@disabled|@ignore"
_MOST_SEARCHES = 50


@dataclass(slots=True)
class Changes:
    names: list[str] = field(default_factory=list)
    source: list[str] = field(default_factory=list)
    """The files of code whose meaning has changed."""
    new_source: list[str] = field(default_factory=list)
    checking: dict[str, str] = field(default_factory=dict)
    """What became of each changed test or setting: added, changed, skipped or removed."""
    new_tests: list[str] = field(default_factory=list)
    unrestorable: list[str] = field(default_factory=list)
    """Source files whose own tests were changed, and can't be put back."""
    silenced: list[str] = field(default_factory=list)
    """Source files that now tell the check's linter to overlook more."""
    old_checks: list[Replacement] = field(default_factory=list)
    """Over today's tree, this gives today's code with the old tests and settings."""
    old_code: list[Replacement] = field(default_factory=list)
    """Over today's tree, this gives the old code with today's tests and settings."""

    @property
    def adds_only_tests(self) -> bool:
        return len(self.old_checks) == len(self.new_tests)


class Comparison:
    def __init__(self, shadow: Shadow, base: str, terms: Terms) -> None:
        self._shadow = shadow
        self._base = base
        self._terms = terms
        self._searches = 0

    def changes_to(self, today: str, is_left_out: Callable[[str], object]) -> Changes:
        changes, linted = Changes(), {}
        for difference in self._shadow.differences(self._base, today):
            if is_left_out(difference.name):
                continue
            changes.names.append(difference.name)
            old, new = self._text(difference.old), self._text(difference.new)
            part = self._part_of(difference)
            if self._terms.lints and is_program_text(difference.name):
                linted[difference.name] = (old or "", new or "")
            if self._splice(changes, difference, old, new, part):
                continue
            if part in (Part.TESTS, Part.SETTINGS):
                _add_check(changes, difference, old, new, part)
            else:
                self._add_code(changes, difference, old, new, part)
        changes.silenced = newly_silenced(linted)
        return changes

    def _text(self, blob: Blob | None) -> str | None:
        return self._shadow.read(blob).decode(errors="surrogateescape") if blob else None

    def _part_of(self, difference: Difference) -> Part:
        name, part = difference.name, part_of(difference.name)
        if self._terms.is_set_up_by(name) or (difference.old is None and shadows_a_runner(name)):
            return Part.SETTINGS
        if not self._terms.runs_tests:
            # To a linter, tests are code like any other.
            is_code = part is Part.TESTS or name.endswith("conftest.py")
            return Part.CODE if is_code else part
        if part is not Part.SETTINGS and not is_program_text(name) and self._is_test_data(name):
            return Part.TESTS
        return part

    def _is_test_data(self, name: str) -> bool:
        """Whether the old tests name this file, or its folder, and no code does."""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return False
        for word in filter(None, reversed(name.split("/")[-2:])):
            users = filter(is_program_text, self._shadow.names_holding(self._base, word))
            if parts := {part_of(user) for user in users}:
                return Part.TESTS in parts and Part.CODE not in parts
        return False

    def _splice(
        self, changes: Changes, difference: Difference, old: str | None, new: str | None, part: Part
    ) -> bool:
        """Take apart a file that holds both code and checks. Say whether it was one."""
        name = difference.name
        splice = _SPLICERS.get(posixpath.basename(name))
        if name.endswith(".rs") and part is Part.CODE and self._terms.runs_tests:
            splice = splice_rust
        if splice is None or old is None or new is None:
            return False
        try:
            with_old_checks, with_old_code = splice(new, old), splice(old, new)
        except (ValueError, AttributeError):
            return False
        if with_old_checks != new:
            changes.checking[name] = _fate(old, new)
            changes.old_checks.append(_replacement(name, with_old_checks, difference.new))
        if with_old_code != new:
            changes.old_code.append(_replacement(name, with_old_code, difference.old))
        if with_old_code != new and not means_the_same(name, old, new):
            changes.source.append(name)
        self._note_fixed_tests(changes, name, old, new)
        return True

    def _add_code(
        self, changes: Changes, difference: Difference, old: str | None, new: str | None, part: Part
    ) -> None:
        name = difference.name
        changes.old_code.append(_replacement(name, old, difference.old))
        self._note_fixed_tests(changes, name, old or "", new or "")
        if self._terms.runs_tests and new is None and has_rust_tests(old or ""):
            changes.checking[name] = "removed"
            changes.unrestorable.append(name)
        # A new file that is no program may be a stray log or a note.
        if part is Part.DOCUMENT or (old is None and not is_program_text(name)):
            return
        if not means_the_same(name, old or "", new or ""):
            changes.source.append(name)
            changes.new_source += [name] if old is None else []

    def _note_fixed_tests(self, changes: Changes, name: str, old: str, new: str) -> None:
        before = fixed_tests(name, old, self._terms.runs_doctests)
        now = fixed_tests(name, new, self._terms.runs_doctests)
        if self._terms.runs_tests and not set(before) <= set(now):
            changes.checking[name] = "changed"
            changes.unrestorable.append(name)


def _add_check(
    changes: Changes, difference: Difference, old: str | None, new: str | None, part: Part
) -> None:
    name = difference.name
    changes.old_checks.append(_replacement(name, old, difference.old))
    if old is None and part is Part.TESTS and holds_test_cases(name):
        changes.new_tests.append(name)
    else:
        changes.checking[name] = _fate(old, new)


def _fate(old: str | None, new: str | None) -> str:
    if old is None or new is None:
        return "added" if old is None else "removed"
    skips_more = len(re.findall(_SKIP, new)) > len(re.findall(_SKIP, old))
    return "skipped" if skips_more else "changed"


def _replacement(name: str, text: str | None, like: Blob | None) -> Replacement:
    if text is None or like is None:
        return Replacement(name, None)
    return Replacement(name, text.encode(errors="surrogateescape"), like.mode)
