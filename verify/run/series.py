"""Make the trials of one run, each on a clean copy of the same tree."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verify.run.caches import Caches
from verify.run.copy.shims import noted_calls
from verify.run.copy.slots import take_slot
from verify.run.fill import Filler
from verify.run.plan import Plan
from verify.run.steps import Steps
from verify.run.trial import BuildResult, Recipe, Trial


class Series:
    def __init__(self, plan: Plan, filler: Filler) -> None:
        self.plan = plan
        self.made = 0
        """How many trials there have been."""
        self._filler = filler
        self._results: dict[Recipe, Trial] = {}

    def result_of(self, recipe: Recipe, ignored: Collection[str] = ()) -> Trial:
        """Return the trial of ``recipe``, making it only if there has been none."""
        return self._results.get(recipe) or self.make(recipe, ignored)

    def make(self, recipe: Recipe, ignored: Collection[str] = ()) -> Trial:
        """Make a trial, noting which of the files ``ignored`` its build writes."""
        filler = self._filler
        caches = filler.fill(recipe)
        if not recipe.is_experiment and not self.plan.request.experiment:
            self._warm(caches, recipe)
        steps = Steps(self.plan, filler.copy, filler.outside, recipe)
        build = BuildResult()
        if recipe.builds:
            build = steps.build(ignored)
            filler.put_back_tree(recipe, caches)
        trial = steps.check(build)
        caches.learn(noted_calls(filler.copy))
        self.made += 1
        self._results[recipe] = trial
        return trial

    def _warm(self, caches: Caches, recipe: Recipe) -> None:
        filler = self._filler
        if commands := caches.commands_to_fill():
            Steps(self.plan, filler.copy, filler.outside, recipe).compile(commands)
            caches.save()
            filler.fill(recipe)
            caches.note_filled()


@contextmanager
def open_series(plan: Plan) -> Iterator[Series]:
    # Checkouts with the same installed dependencies can take turns in one slot.
    installed: list[Path] = sorted(plan.dependencies.values())
    with take_slot(plan.config.scratch, repr((plan.originals[-1], installed))) as slot:
        filler = Filler(plan, slot)
        try:
            yield Series(plan, filler)
        finally:
            with suppress(OSError):
                filler.clear()
