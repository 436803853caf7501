"""Judge the old tests as they stood in the base, with their fixtures and settings."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from scanner.proofs import Run, TestStatus
from verify.files.roles import Role, holds_test_cases
from verify.proof.changes import Changes
from verify.proof.head_and_base import Compared
from verify.proof.lab import Lab
from verify.proof.languages.language import field as part_of
from verify.proof.old_command import names_outright
from verify.proof.results import (
    failing,
    has_failed,
    passing,
    short_name,
    tests_in,
    without_parameters,
)
from verify.proof.syntax import parse, shape_of
from verify.run.request import Experiment

_MOST_NEIGHBOURS = 3


@dataclass(slots=True)
class OldTests:
    changed: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    doubt: str | None = None
    """Why they hold the proof all the same, where no test can be named."""


class OldTestsTrial:
    """Runs the old tests on the new code. A giver's tests, ``given`` as texts, count as old."""

    def __init__(
        self, lab: Lab, head: str, changes: Changes, compared: Compared, given: dict[str, str]
    ) -> None:
        self._lab = lab
        self._head = head
        self._changes = changes
        self._compared = compared
        self._given = given

    def judge(self, command: str | None) -> OldTests:
        """Find old tests that changed, are skipped or are gone. ``command`` names no new test."""
        if not self._compared.head.tests:
            return OldTests(doubt=self._by_exit_status(command))
        run = self._as_they_stood(command) if command and self._changes.checks else None
        old, now = self._compared.old, self._compared.head.tests
        if run and not _any_passed(old):
            # The base ran none, so only this run shows what the old tests are.
            old = dict(run.tests)
        replaced = tests_in(old, self._given)
        ran = {name for name in old.keys() - replaced if old[name] != TestStatus.SKIPPED}
        # A file that failed to load isn't missed once it loads.
        tests = {
            name for name in ran if old[name] == TestStatus.PASSED or (run and name in run.tests)
        }
        found = OldTests(
            skipped={name for name in ran if now.get(name) is TestStatus.SKIPPED},
            removed=self._really_gone(tests - now.keys()),
        )
        if run:
            found.changed = self._failing_in(run) - found.skipped - found.removed
            if has_failed(run) and not run.tests and not run.selects_nothing:
                found.doubt = _fails_as_it_was(run)
        return found

    def _as_they_stood(self, command: str) -> Run | None:
        """Run the tests concerned. If one fails, the whole suite must confirm that."""
        wanted = self._concerned()
        if wanted is not None and not wanted:
            return None
        first = self._run(command, wanted or ())
        if not self._failing_in(first) and first.tests:
            return first
        second = self._run(command, ())
        if wanted is None:
            self._compared.note_flaky(failing(first) & passing(second))
        elif surprising := self._failing_in(second) - failing(first) - wanted:
            self._compared.note_flaky(surprising & passing(self._run(command, surprising)))
        return second

    def _failing_in(self, run: Run) -> set[str]:
        compared = self._compared
        return failing(run) - failing(compared.head) - compared.flaky

    def _concerned(self) -> set[str] | None:
        """Return the old tests that the change of tests could reach, or None for all."""
        old = self._compared.old
        if self._changes.reach_every_test or not _any_passed(old):
            return None
        files = {change.name: change.old or "" for change in self._changes.of(Role.TEST)}
        failed = {name for name, status in old.items() if status == TestStatus.FAILED}
        if failed - self._compared.head.tests.keys():
            return None
        given = tests_in(self._compared.head.tests, self._given)
        return (
            tests_in(old, files | self._neighbours())
            | (failed - failing(self._compared.head))
            | given
        )

    def _neighbours(self) -> dict[str, str]:
        """Return a few old tests of the changed source, which a new test's mock may be hiding."""
        shadow, changed = self._lab.shadow, {change.name for change in self._changes.parts}
        sources = [change.name for change in self._changes.of(Role.SOURCE)]
        stems = {re.escape(posixpath.basename(name).partition(".")[0]) for name in sources} - {""}
        users = shadow.names_matching(self._head, "|".join(sorted(stems))) if stems else []
        names = [name for name in users if holds_test_cases(name) and name not in changed]
        names.sort(key=lambda name: not any(stem in name for stem in stems))
        return {name: shadow.text_in(self._head, name) for name in names[:_MOST_NEIGHBOURS]}

    def _run(self, command: str, tests: Iterable[str]) -> Run:
        files = [
            change.undone()
            for change in self._changes.checks
            if change.old is not None or not names_outright(command, change.name)
        ]
        request = replace(
            self._lab.request,
            command=command,
            experiment=Experiment(frozenset(tests)),
            label="running the old tests",
        )
        return self._lab.run(self._head, request, files)

    def _really_gone(self, gone: set[str]) -> set[str]:
        """Leave out those that were only moved or renamed."""
        old, now = self._compared.old, self._compared.head.tests
        added = [name for name in now if name not in old and now[name] is not TestStatus.SKIPPED]
        spare = Counter(map(short_name, added))
        groups = Counter(map(without_parameters, added))
        kept = self._titles_of_kept_bodies() if gone and added else []
        missed = set()
        for name in sorted(gone):
            if spare[short_name(name)] > 0 or groups[without_parameters(name)] > 0:
                spare[short_name(name)] -= 1
                groups[without_parameters(name)] -= 1
            elif not any(short_name(name).endswith(title) for title in kept):
                missed.add(name)
        # Some titles are made from data, and change with it.
        has_no_edit = not self._changes.checks and len(added) >= len(gone)
        return set() if has_no_edit else missed

    def _titles_of_kept_bodies(self) -> list[str]:
        """Return the old tests whose body now stands in a test that has only just come to run."""
        old, now = self._compared.old, self._compared.head.tests
        added = [short_name(name) for name in now if name not in old]
        before, bodies = [], set()
        for change in self._changes.parts:
            before += _test_bodies(change.name, change.old)
            for title, body in _test_bodies(change.name, change.new):
                if any(name.endswith(title) for name in added):
                    bodies.add(body)
        return [title for title, body in before if body in bodies]

    def _by_exit_status(self, command: str | None) -> str | None:
        base, head = self._compared.base, self._compared.head
        run = head
        if command and self._changes.checks:
            run = self._run(command, ())
            if has_failed(run) and not run.selects_nothing and has_failed(self._run(command, ())):
                return _fails_as_it_was(run)
        expected = (base.passed or 0) + (base.failed or 0) if base else 0
        fewest = min(
            (one.passed for one in (run, head) if one.passed is not None), default=expected
        )
        return f"only {fewest} of the {expected} old tests still run" if fewest < expected else None


def _any_passed(statuses: dict[str, str]) -> bool:
    return TestStatus.PASSED in statuses.values()


def _fails_as_it_was(run: Run) -> str:
    return (
        f"with its old tests and settings the check fails: {run.cause or f'exit {run.exit_code}'}"
    )


def _test_bodies(name: str, text: str | None) -> list[tuple[str, tuple[str, ...]]]:
    source = parse(name, text or "")
    found = []
    for full, function in source.all_functions if source else ():
        quoted = re.search(r"""\(["'`](.+)["'`]\)$""", full)
        title = quoted[1] if quoted else re.split(r"\.|::", full)[-1]
        found.append((title, tuple(shape_of(part_of(function, "body")))))
    return found
