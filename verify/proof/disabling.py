"""Disable the change's own code, and see which tests notice."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from scanner.proofs import Run
from verify.proof.changes import Change
from verify.proof.head_and_base import Compared
from verify.proof.lab import Lab
from verify.proof.pieces import Piece, Sort, blamed, disabled
from verify.proof.results import failing, has_failed, has_passed, passing
from verify.proof.syntax import language_of
from verify.run.copy.overlay import Replacement
from verify.run.request import Experiment

_MENDINGS = 3
_MOST_IN_SEARCH_OF_A_PROOF = 8
_SPARE_SECONDS = 20


@dataclass(slots=True)
class Noticed:
    proving: set[str] = field(default_factory=set)
    """Where no test has a name, the check itself stands for them."""
    untested: list[Piece] = field(default_factory=list)
    untried: list[Piece] = field(default_factory=list)
    emptied: list[Piece] = field(default_factory=list)
    """The changed functions whose old body no longer compiles."""
    passing_before: set[str] = field(default_factory=set)
    """The tests that fail on the disabled code, but pass on the old code."""


@dataclass(frozen=True, slots=True)
class _Seen:
    run: Run
    failed: set[str]
    lost: set[str]
    """The tests that didn't run, as when their file no longer loads or the time ran out."""


class Disabling:
    """Runs tests on disabled code. Optional runs stop when the lab's clock reads ``until``."""

    def __init__(
        self, lab: Lab, head: str, sources: Sequence[Change], compared: Compared, until: float
    ) -> None:
        self._lab = lab
        self._head = head
        self._sources = sources
        self._compared = compared
        self._until = until
        self._last_seconds = 0.0
        self._is_named = bool(compared.head.tests)
        self._all = passing(compared.head) if self._is_named else {lab.request.command}

    def find(self, pieces: list[Piece], concerned: set[str]) -> Noticed:
        """Find the tests among ``concerned`` that prove the change, and the unnoticed pieces."""
        found = Noticed()
        unnoticed = pieces
        if pieces and (concerned or not self._is_named):
            unnoticed = self._by_concerned_tests(pieces, concerned or self._all, found)
        others = self._all - concerned if self._is_named else set()
        # Old tests passed with the old bodies, so they can only notice what is new.
        new = [piece for piece in unnoticed if others and _is_new(piece)]
        found.untested = [piece for piece in unnoticed if piece not in new]
        self._by_other_tests(new, others, found)
        return found

    def noticing(self, pieces: list[Piece], tests: set[str]) -> set[str]:
        """Return those of ``tests`` that fail when all of ``pieces`` are disabled."""
        _, seen = self._compilable(pieces, tests, Noticed())
        return self._confirmed(pieces, seen.failed)

    def run_with(self, files: Sequence[Replacement], tests: Collection[str], label: str) -> Run:
        """Run ``tests`` with ``files`` over the head. It may loop, so its time is limited."""
        wanted = frozenset(tests) if self._is_named and set(tests) != self._all else frozenset()
        is_compiled = any((one := language_of(f.name)) and one.is_compiled for f in files)
        seconds = (10 if is_compiled else 3) * (self._compared.head.seconds + _SPARE_SECONDS / 3)
        request = replace(self._lab.request, experiment=Experiment(wanted, seconds), label=label)
        before = self._lab.seconds
        run = self._lab.run(self._head, request, files)
        self._last_seconds = self._lab.seconds - before
        return run

    def has_time(self, seconds: float | None = None) -> bool:
        needed = self._last_seconds if seconds is None else seconds
        return self._lab.seconds + needed <= self._until

    def _by_concerned_tests(
        self, pieces: list[Piece], tests: set[str], found: Noticed
    ) -> list[Piece]:
        """Return the pieces that none of them notices."""
        pieces, together = self._compilable(pieces, tests, found)
        found.proving = self._proving(pieces, together.failed, found)
        if not (found.proving or together.lost):
            return pieces
        if not together.lost:
            tests = together.failed - self._compared.flaky
        if len(pieces) == 1:
            self._judge_alone(pieces[0], together, found)
            return []
        unnoticed = []
        for number, piece in enumerate(_worth_trying_alone(pieces)):
            is_needed = not found.proving and number < _MOST_IN_SEARCH_OF_A_PROOF
            if not (is_needed or self.has_time()):
                found.untried.append(piece)
                continue
            seen = self._try([piece], tests)
            if seen.failed or seen.lost:
                self._judge_alone(piece, seen, found)
            else:
                unnoticed.append(piece)
        return unnoticed

    def _judge_alone(self, piece: Piece, seen: _Seen, found: Noticed) -> None:
        if not seen.failed and (_is_compiled(piece) or seen.run.exit_code is None):
            found.untried.append(piece)
        elif not found.proving:
            # Every name is there, so a file that no longer loads has called the function.
            was_called = piece.sort is Sort.NEW_FUNCTION and not _is_compiled(piece)
            lost = seen.lost if was_called and has_failed(seen.run) else set()
            found.proving = self._proving([piece], seen.failed or lost, found)

    def _by_other_tests(self, pieces: list[Piece], tests: set[str], found: Noticed) -> None:
        groups = [pieces] if pieces else []
        for group in groups:
            if not self.has_time(self._compared.head.seconds):
                found.untried += group
                continue
            seen = self._try(group, tests)
            if not (seen.failed or seen.lost):
                found.untested += group
            elif len(group) > 1:
                groups += [[piece] for piece in group]
            elif not seen.failed and _is_compiled(group[0]):
                found.untried += group

    def _compilable(
        self, pieces: list[Piece], tests: set[str], found: Noticed
    ) -> tuple[list[Piece], _Seen]:
        """Disable them all. Empty one whose old body doesn't compile, or else leave it out."""
        seen = self._try(pieces, tests)
        for _ in range(_MENDINGS):
            compiled = list(filter(_is_compiled, pieces))
            faulty = blamed(compiled, seen.run.output) if seen.lost and not seen.failed else set()
            if not faulty:
                break
            mended = [
                replace(p, edit=p.emptied, emptied=None)
                for p in pieces
                if p in faulty and p.emptied
            ]
            found.emptied += mended
            found.untried += [piece for piece in pieces if piece in faulty and not piece.emptied]
            pieces = [*(piece for piece in pieces if piece not in faulty), *mended]
            seen = self._try(pieces, tests) if pieces else _Seen(seen.run, set(), set())
        return pieces, seen

    def _try(self, pieces: Collection[Piece], tests: set[str]) -> _Seen:
        what = next(iter(pieces)).spot.name if len(pieces) == 1 else "the change"
        run = self.run_with(disabled(pieces, self._sources), tests, f"running without {what}")
        if not self._is_named:
            is_lost = run.exit_code is None
            return _Seen(run, tests if has_failed(run) else set(), tests if is_lost else set())
        return _Seen(run, failing(run) & tests, tests - run.tests.keys())

    def _proving(self, pieces: Collection[Piece], failed: set[str], found: Noticed) -> set[str]:
        """Keep the tests that need the change, and so don't pass on the old code.

        Disabled code can be worse than the old code, as when an old body calls a renamed method.
        """
        tests = self._confirmed(pieces, failed - found.passing_before)
        base = self._compared.base
        if not tests or (base and tests <= failing(base)):
            return tests
        old_code = [change.undone() for change in self._sources]
        run = self.run_with(old_code, tests, "running the new tests on the old code")
        if self._is_named:
            found.passing_before |= tests & passing(run)
        elif has_passed(run):
            found.passing_before |= tests
        return tests - found.passing_before

    def _confirmed(self, pieces: Collection[Piece], failed: set[str]) -> set[str]:
        """Keep the tests that pass in the same conditions with nothing disabled."""
        if not failed:
            return set()
        control = self.run_with((), failed, "confirming the proof")
        if self._is_named:
            failed = failed & passing(control)
        elif control.exit_code != 0:
            return set()
        if not self._is_named or (failed and failed <= self._compared.old.keys()):
            # That an old test proves the change is a surprise, so it must do so twice.
            again = self._try(pieces, failed)
            self._compared.note_flaky(failed - again.failed - again.lost)
        return failed - self._compared.flaky


def _worth_trying_alone(pieces: list[Piece]) -> list[Piece]:
    """Return the pieces that can be disabled alone: functions first, the largest first."""
    alone = [
        piece
        for piece in pieces
        if piece.change.new is not None
        and (piece.sort is not Sort.REST or sum(p.change == piece.change for p in pieces) == 1)
    ]
    return sorted(alone, key=lambda piece: (not piece.is_function, -_size(piece)))


def _size(piece: Piece) -> float:
    return piece.edit.end - piece.edit.start if piece.edit else -math.inf


def _is_new(piece: Piece) -> bool:
    return piece.sort is Sort.NEW_FUNCTION or piece.change.old is None


def _is_compiled(piece: Piece) -> bool:
    language = language_of(piece.change.name)
    return language is not None and language.is_compiled
