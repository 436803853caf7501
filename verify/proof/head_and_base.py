"""Run the check on the base and on the head, and find what the change broke."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from scanner.proofs import Run
from verify.proof.lab import Lab
from verify.proof.results import failing, has_failed, has_passed, passing, short_name, tests_in
from verify.run.request import Experiment, Request


@dataclass(slots=True)
class Compared:
    """The runs of the base and the head, without their flaky tests, and how they differ."""

    base: Run | None
    """None if the check names only tests that the base lacks."""
    head: Run
    broken: set[str] = field(default_factory=set)
    failing_before: set[str] = field(default_factory=set)
    flaky: set[str] = field(default_factory=set)

    @property
    def old(self) -> dict[str, str]:
        return dict(self.base.tests) if self.base else {}

    def note_flaky(self, names: Collection[str]) -> None:
        self.flaky.update(names)
        self.head = _without(self.head, self.flaky)
        self.base = self.base and _without(self.base, self.flaky)


def run_base(lab: Lab, tree: str, command: str) -> Run:
    """Run the base, or take any earlier result. It is confirmed before it excuses or refutes."""
    request = replace(lab.request, command=command, claimed=None, label="running the base")
    return lab.run(tree, request, can_stand=lambda run: bool(run.tests) or not run.obstacle)


class HeadAndBase:
    """Compares the two trees. ``new_tests`` are the texts of the new and changed test files."""

    def __init__(self, lab: Lab, base: str, head: str, new_tests: dict[str, str]) -> None:
        self._lab = lab
        self._base = base
        self._head = head
        self._new_tests = new_tests

    def compare(self, base: Run | None, never_excused: dict[str, str]) -> Compared:
        excused = failing(base) - tests_in(failing(base), never_excused) if base else set()
        request = replace(self._lab.request, excused=frozenset(excused), label="running the head")
        first = self._lab.run(self._head, replace(request, once=True), can_stand=has_passed)
        compared = Compared(base, first)
        if base:
            compared.note_flaky(base.flaky)
        if has_failed(first) and not (failing(first) and failing(first) <= excused):
            self._run_again(compared, request)
        still_failing = failing(compared.head)
        compared.failing_before = still_failing & excused
        self._confirm_old_failures(compared)
        self._confirm_old_passes(compared)
        compared.failing_before |= self._out_of_reach(base, still_failing)
        compared.failing_before -= tests_in(still_failing, never_excused)
        compared.broken = failing(compared.head) - compared.failing_before
        return compared

    def _run_again(self, compared: Compared, request: Request) -> None:
        """Run the head again and look into its failure, so the copy may get a build it lacked."""
        first = compared.head
        second = self._lab.run(self._head, replace(request, label="running the head again"))
        compared.head = replace(second, obstacle=None) if second.flaky else second
        is_alike = (first.built_by, first.brought) == (second.built_by, second.brought)
        if second.exit_code is not None and is_alike and not compared.head.obstacle:
            differing = (failing(first) ^ failing(second)) & first.tests.keys()
            compared.note_flaky({*differing, *second.flaky})
        else:
            compared.note_flaky(())

    def _confirm_old_failures(self, compared: Compared) -> None:
        """Run the old failures in the base again, since their cause may have gone."""
        base, names = compared.base, compared.failing_before
        if base is None or not names:
            return
        request = replace(self._lab.request, command=base.command, label="confirming old failures")
        narrow = self._lab.run(
            self._base, replace(request, experiment=Experiment(frozenset(names)))
        )
        if not passing(narrow) & names:
            return
        # A test may fail only after some other, so let the whole suite decide.
        whole = self._lab.run(self._base, replace(request, once=True))
        if recovered := passing(whole) & names:
            compared.base = whole
            compared.failing_before -= recovered
            again = self._lab.run(self._head, replace(self._lab.request, once=True))
            compared.note_flaky(passing(again) & recovered)

    def _confirm_old_passes(self, compared: Compared) -> None:
        """Run in the base again what the head fails, since the machine may have changed."""
        base, head = compared.base, compared.head
        if base is None or head.obstacle or not has_failed(head):
            return
        names = failing(head) & passing(base)
        request = replace(
            self._lab.request, command=base.command, claimed=None, label="running the base again"
        )
        if names:
            narrow = replace(request, experiment=Experiment(frozenset(names)))
            if not failing(self._lab.run(self._base, narrow)) & names:
                return
        elif failing(head) or not has_passed(base):
            return
        whole = self._lab.run(self._base, replace(request, once=True))
        if has_failed(whole):
            compared.base = _without(whole, compared.flaky)
            compared.failing_before |= failing(whole) & names

    def _out_of_reach(self, base: Run | None, names: set[str]) -> set[str]:
        """Return the old tests among ``names`` that couldn't even be loaded in the base."""
        if base is None or not has_failed(base) or base.selects_nothing:
            return set()
        unknown = names - base.tests.keys()
        old = unknown - tests_in(unknown, self._new_tests)
        if not passing(base):
            return old
        modules = [short_name(one) for one in failing(base) if one.startswith("unittest.loader.")]
        return {
            name
            for name in old
            if name.partition("::")[0] in failing(base) or set(modules) & set(name.split("."))
        }


def _without(run: Run, flaky: set[str]) -> Run:
    if flaky.isdisjoint(run.tests):
        return run
    run = replace(run, tests={name: one for name, one in run.tests.items() if name not in flaky})
    if has_failed(run) and not failing(run):
        return replace(run, exit_code=0, failed=0, obstacle=None)
    return run
