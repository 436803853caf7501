"""Run tests that the change's author must not see, beside the check and whatever it selects.

These runs are experiments, so nothing of them is remembered. Only their counts reach a report.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from scanner.errors import BadInput
from scanner.proofs import Run, SealedCount
from verify.commands.for_files import commands_for_files
from verify.proof.lab import Lab
from verify.proof.results import failing, has_failed, passing, tests_in
from verify.run.copy.overlay import Replacement
from verify.run.fill import SYNTAX_ERROR
from verify.run.request import Experiment
from verify.run.scripts import follow

_MOST_GUESSES = 4


@dataclass(frozen=True, slots=True)
class Sealed:
    files: tuple[Replacement, ...]
    usual_check: str | None = None
    """The project's own tests, whose runner serves if the check has none."""


@dataclass(frozen=True, slots=True)
class SealedResult:
    passed: frozenset[str]
    failed: frozenset[str]
    """Where tests have no names or don't load, their files stand for them."""
    run: Run
    skipped: frozenset[str] = frozenset()

    @property
    def count(self) -> SealedCount:
        return SealedCount(len(self.passed), len(self.failed))


class SealedTests:
    def __init__(self, lab: Lab, tree: str, sealed: Sealed) -> None:
        self._lab = lab
        self._tree = tree
        self._files = sealed.files
        self._texts = {file.name: (file.content or b"").decode() for file in sealed.files}
        checks = list(dict.fromkeys(filter(None, (lab.request.command, sealed.usual_check))))
        self._direct = self._for_files(checks)
        # A package's script finds its runner as npx does.
        scripts = follow(lab.plan(tree, lab.request)).text.splitlines()[1:]
        inner = self._for_files(f"{start}{line}" for line in scripts for start in ("", "npx "))
        self._checks = checks
        self._commands = [*self._direct, *checks, *inner[:_MOST_GUESSES]]

    def judge(self, beneath: Sequence[Replacement] = ()) -> SealedResult:
        """Run them, and a failure again. Raise `BadInput` if they can't be run."""
        first = self.run(beneath)
        if not first.failed:
            return first
        second = self.run(beneath)
        flaky = first.failed ^ second.failed
        return replace(second, passed=second.passed - flaky, failed=second.failed - flaky)

    def without_old_settings(self, result: SealedResult) -> SealedResult:
        """Run them with the change's own fixtures and settings, as ``result`` failed without.

        Return ``result`` if this run only leaves out the tests that failed.
        """
        with suppress(BadInput):
            new = self.run()
            were_loaded = bool(result.passed)
            is_whole = result.failed <= new.passed if were_loaded else not new.skipped
            if new.failed or is_whole:
                return new
        return result

    def needing_the_change(
        self, passed: frozenset[str], disabled: Sequence[Replacement], old: Sequence[Replacement]
    ) -> frozenset[str]:
        """Return those of ``passed`` that fail on ``disabled`` code, and don't pass on ``old``."""
        noticing: frozenset[str] = frozenset()
        with suppress(BadInput):
            noticing = self.run(disabled).failed & passed
            if noticing:
                noticing -= self.run(old).passed
        return noticing

    def run(self, beneath: Sequence[Replacement] = ()) -> SealedResult:
        """Run them once, with ``beneath`` laid over the tree. Keep to the command that works."""
        for command in self._commands:
            if result := self._with(command, beneath):
                self._commands = [command]
                return result
        raise BadInput(
            "no sealed test ran. Their giver must name and place them as the project's tests are"
        )

    def _for_files(self, lines: Iterable[str]) -> list[str]:
        found = (one for line in lines for one in commands_for_files(line, list(self._texts)))
        return list(dict.fromkeys(found))

    def _with(self, command: str, beneath: Sequence[Replacement]) -> SealedResult | None:
        run = self._run(command, [*beneath, *self._files])
        own, files = tests_in(run.tests, self._texts), frozenset(self._texts)
        passed, failed = frozenset(passing(run) & own), frozenset(failing(run) & own)
        if passed or failed:
            # A name may not show where it comes from, as with a package that doesn't compile.
            if others := failing(run) - own:
                failed |= others - failing(self._run(command, beneath))
            return SealedResult(passed, failed, run, frozenset(own - passed - failed))
        if own or run.selects_nothing or command not in (*self._direct, *self._checks):
            return None
        if run.exit_code is None:
            # The obstacle may quote their output.
            raise BadInput("the sealed tests couldn't be run to their end")
        if has_failed(run):
            is_theirs = command in self._direct or self._fails_only_with_them(run, beneath)
            return SealedResult(frozenset(), files, run) if is_theirs else None
        is_loaded = not run.tests and has_failed(self._run(command, [*beneath, *self._broken()]))
        return SealedResult(files, frozenset(), run) if is_loaded else None

    def _fails_only_with_them(self, run: Run, beneath: Sequence[Replacement]) -> bool:
        without = self._run(run.command, beneath)
        return not has_failed(without) or bool(failing(run) - failing(without))

    def _broken(self) -> list[Replacement]:
        return [replace(file, content=SYNTAX_ERROR.content) for file in self._files]

    def _run(self, command: str, files: Sequence[Replacement]) -> Run:
        request = replace(
            self._lab.request,
            command=command,
            claimed=None,
            experiment=Experiment(),
            label="running the sealed tests",
        )
        return self._lab.run(self._tree, request, files)
