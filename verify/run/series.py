"""Make the trials of one run, each in a fresh copy of the same tree."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from verify.files.tree import hash_tree, list_tree
from verify.run.copy.clean_copy import CleanCopy, new_copy
from verify.run.copy.siblings import credentials_of, depth_for
from verify.run.fill import add_dependencies, fill_tree
from verify.run.plan import Plan
from verify.run.sandbox.bubblewrap import NoSandbox, find_bubblewrap
from verify.run.sandbox.toolchains import toolchain_folders
from verify.run.sandbox.view import Sandbox, make_sandbox
from verify.run.steps import Steps
from verify.run.trial import Recipe, Trial


class TreeChanged(Exception):
    """The checkout no longer holds the tree that was planned."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(names)
        self.names = names


class Series:
    """``stack`` keeps the first copy, from which the later ones are made."""

    def __init__(self, plan: Plan, stack: ExitStack) -> None:
        self.plan = plan
        self.made = 0
        """How many trials there have been."""
        self._stack = stack
        self._first: CleanCopy | None = None
        self._source: Path | None = None
        self._results: dict[Recipe, Trial] = {}

    def result_of(self, recipe: Recipe, ignored: Collection[str] = ()) -> Trial:
        """Return the trial of ``recipe``, making it only if there has been none."""
        return self._results.get(recipe) or self.make(recipe, ignored)

    def make(self, recipe: Recipe, ignored: Collection[str] = ()) -> Trial:
        """Make a trial, noting which of the files ``ignored`` its build writes."""
        plan = self.plan
        source = self._find_source()
        depth = depth_for(plan.checkout, plan.siblings)
        with ExitStack() as stack:
            keeper = stack if self._first else self._stack
            copy = keeper.enter_context(new_copy(plan.config.scratch, plan.originals, depth))
            self._first = self._first or copy
            outside = fill_tree(copy, plan, recipe, source)
            if source == plan.checkout and not plan.commit:
                self._require_unchanged()
            outside += add_dependencies(copy, plan, stack)
            sandbox = self._sandbox(plan.admitted.bubblewrap, copy, outside)
            build_sandbox = sandbox or self._sandbox(self._for_builds(recipe), copy, outside)
            trial = Steps(plan, copy, sandbox, build_sandbox).run(recipe, ignored)
        self.made += 1
        self._results[recipe] = trial
        return trial

    def _find_source(self) -> Path:
        """The author goes on editing, so use the first copy unless its trial changed the tree."""
        plan = self.plan
        if self._first and self._source is None:
            copied = hash_tree(self._first.root, replace(plan.listing, indexed={}), None)
            is_intact = copied == plan.hashes
            self._source = self._first.root if is_intact else plan.checkout
        return self._source or plan.checkout

    def _require_unchanged(self) -> None:
        plan, config = self.plan, self.plan.config
        listing = list_tree(plan.checkout, config.environ, plan.request.exclude)
        now = hash_tree(plan.checkout, listing, config.cache)
        if now != plan.hashes:
            raise TreeChanged(sorted({name for name, _ in now.items() ^ plan.hashes.items()}))

    def _for_builds(self, recipe: Recipe) -> str | None:
        """Nobody claimed a build that we guessed, so confine it where that is possible."""
        config = self.plan.config
        if config.settings.sandbox == "off" or not any(b.is_a_guess for b in recipe.builds):
            return None
        try:
            return find_bubblewrap(config.environ, self.plan.checkout)
        except NoSandbox:
            return None

    def _sandbox(
        self, bubblewrap: str | None, copy: CleanCopy, outside: list[Path]
    ) -> Sandbox | None:
        plan, config = self.plan, self.plan.config
        if bubblewrap is None:
            return None
        venvs = [venv for venv in plan.venvs.values() if venv]
        return make_sandbox(
            bubblewrap,
            copy,
            toolchain_folders(plan.variables, [*venvs, *outside]),
            (*config.private, config.scratch.parent, *credentials_of(plan.siblings)),
            plan.variables,
            config.settings.network,
        )
