"""Explain a trial that fell short, by a control: a copy that also has what git ignores."""

from dataclasses import replace

from scanner.text.lists import some
from verify.explain.absent import needs_network
from verify.explain.builds import find_builds
from verify.explain.errors import first_error
from verify.explain.evidence import RunEvidence
from verify.explain.finding import Conclusion, Finding, obstacle
from verify.explain.goal import claimed_goal
from verify.explain.ignored_kinds import IgnoredKind, IgnoredKinds
from verify.explain.inventory import Inventory, presence_stamp, take_inventory, with_groups
from verify.explain.memory import Memory
from verify.explain.outside import cause_outside
from verify.explain.search import Needed, find_needed
from verify.explain.spoiled_trials import why_spoiled
from verify.run.series import Series
from verify.run.trial import Recipe, Trial


class Control:
    """Explains a trial that failed, fell short of the count, or skipped beside ignored files."""

    def __init__(self, series: Series, first: Trial, memory: Memory) -> None:
        self._series = series
        self._plan = series.plan
        self._first = first
        self._memory = memory
        self._inventory = take_inventory(series.plan)
        self._builds = find_builds(series.plan, self._inventory.files)
        self._goal = claimed_goal(series.plan)
        self._only_skipped = self._goal.is_met_by(first)

    def conclude(self) -> Conclusion:
        first, series = self._first, self._series
        if finding := self._known_lack():
            return Conclusion(first, finding)
        # With nothing ignored this is a second clean copy, which tells a flaky test.
        control = series.make(with_groups(Recipe(), self._inventory.groups))
        if self._only_skipped and len(control.skips) >= len(first.skips):
            self._memory.note_unrelated_skips(first, presence_stamp(self._plan))
            return Conclusion(first)
        if not self._goal.is_met_by(control):
            control = self._after_a_fresh_build(control)
        if not self._goal.is_met_by(control):
            return self._despite_failures(control)
        if self._only_skipped or len(control.skips) < len(first.skips):
            self._goal = replace(self._goal, most_skipped=len(control.skips))
        if self._is_flaky(control):
            cause = first_error(first) if first.has_failed else "it ran fewer tests"
            text = f"flaky: it failed ({cause}), then passed. Fix the test and verify again"
            flaky = tuple(sorted(first.failing - control.failing))
            return Conclusion(first, obstacle(text), flaky=flaky)
        return self._what_matters()

    def _despite_failures(self, control: Trial) -> Conclusion:
        """Conclude when some tests fail even with all that the author has.

        The others may still need a build.
        """
        if self._builds and control.failing and control.passed > self._first.passed:
            built = self._series.result_of(Recipe(builds=self._builds))
            if built.passed >= control.passed:
                self._memory.note_recipe(built.recipe)
                return self._failed(built)
        return self._failed(control)

    def _known_lack(self) -> Finding | None:
        """Return the lack that an earlier search found, if one trial confirms it."""
        known = None if self._only_skipped else self._memory.lack(self._builds)
        if known is None:
            return None
        recipe, finding = known
        return finding if self._goal.is_met_by(self._series.make(recipe)) else None

    def _is_flaky(self, control: Trial) -> bool:
        if control.recipe == self._first.recipe:
            return True
        if not self._first.has_failed:
            return False
        return self._goal.is_met_by(self._series.make(self._first.recipe))

    def _after_a_fresh_build(self, control: Trial) -> Trial:
        """Build afresh, and return the more telling of that trial and ``control``.

        The author's own output may be stale or missing.
        """
        if not self._builds:
            return control
        groups = [group for group in self._inventory.groups if group.kind is not IgnoredKind.OUTPUT]
        rebuilt = self._series.result_of(with_groups(Recipe(builds=self._builds), groups))
        if self._goal.is_met_by(rebuilt):
            return rebuilt
        if rebuilt.build.failed and not any(step.needs_build for step in self._plan.steps):
            return control
        return control if control.passed > rebuilt.passed else rebuilt

    def _what_matters(self) -> Conclusion:
        """Find which ignored files make the check pass. Building them goes before bringing them."""
        base, inventory, built = Recipe(), self._inventory, None
        if self._builds:
            built = self._series.make(Recipe(builds=self._builds), inventory.files)
            if self._goal.is_met_by(built):
                return self._passed(built)
            inventory = inventory.without(built.build.made)
            if built.build.failed:
                inventory = inventory.as_output(self._plan.listed_output)
            rebuilt = self._series.result_of(with_groups(built.recipe, inventory.groups))
            if not self._goal.is_met_by(rebuilt):
                return self._failed(rebuilt)
            if built.build.made or not rebuilt.build.failed:
                base = built.recipe
        needed = find_needed(self._series, base, inventory, self._goal, built or self._first)
        if needed.kind is IgnoredKind.HARMLESS:
            return self._passed(self._series.result_of(needed.recipe))
        if needed.kind is IgnoredKind.OUTPUT and built and built.build.failed:
            return self._build_failed(built, inventory)
        finding = self._lacking(needed)
        if needed.kind is not IgnoredKind.OUTPUT:
            self._memory.note_lack(needed.recipe, finding, self._builds)
        return Conclusion(self._first, finding)

    def _build_failed(self, built: Trial, inventory: Inventory) -> Conclusion:
        """Conclude after our build has failed.

        If the author built this very source, our way of building may be what fails.
        """
        kinds = IgnoredKinds(self._plan)
        output = [group for group in inventory.groups if group.kind is IgnoredKind.OUTPUT]
        if not any(kinds.is_fresh(name) for group in output for name in group.files):
            return self._failed(built)
        build = built.build.failed
        if build and build.installs and not self._plan.config.settings.network:
            return Conclusion(built, needs_network(f"`{build.label}` fetches its tools"))
        text = f"{_build_error(built)}, though the checkout's own output is up to date"
        return Conclusion(built, obstacle(f"{text}. Fix the build, or set verify.prepare"))

    def _passed(self, trial: Trial) -> Conclusion:
        if not self._goal.is_met_by(trial):
            return self._failed(trial)
        self._memory.note_recipe(trial.recipe)
        return Conclusion(trial)

    def _failed(self, trial: Trial) -> Conclusion:
        """Conclude on a trial that fails even with all that the author has.

        The claim is false, unless the cause lies outside the tree.
        """
        evidence = RunEvidence(self._plan, trial.without(self._goal.excused), self._inventory)
        finding = why_spoiled(trial, self._plan) or cause_outside(
            evidence, self._series, self._first
        )
        if finding:
            return Conclusion(trial, finding)
        cause = _build_error(trial) or (first_error(evidence.trial) if trial.has_failed else None)
        only_skips = not trial.has_failed and bool(trial.skips)
        if claimed_goal(self._plan).is_met_by(trial) or (only_skips and trial.build.failed):
            text = f"tests are skipped after a fresh build ({cause or 'it left something out'})"
            return Conclusion(trial, obstacle(f"{text}. Fix the build, or set verify.prepare"))
        return Conclusion(trial, Finding(cause) if cause else None)

    def _lacking(self, needed: Needed) -> Finding:
        names = needed.names
        lacks = f"{some(names)} is ignored by git, so a clean copy lacks it"
        if len(names) > 1:
            lacks = f"{some(names)} are ignored by git, so a clean copy lacks them"
        if needed.kind is IgnoredKind.LOCAL:
            return Finding(f"{lacks}. Add that to verify.copy_ignored", True, files=tuple(names))
        if needed.kind is IgnoredKind.SOURCE and self._only_skipped:
            return obstacle(f"tests were skipped: {lacks}. Take that out of .gitignore")
        if needed.kind is IgnoredKind.SOURCE:
            return Finding(lacks)
        why = "the project's build doesn't make it" if self._builds else "no build step is known"
        return obstacle(
            f"it needs {some(names)}, ignored build output that may be stale, and {why}. "
            "Set verify.prepare to the command that makes it, or rebuild it and add it to "
            "verify.copy_ignored"
        )


def _build_error(trial: Trial) -> str | None:
    if trial.build.failed is None:
        return None
    said = replace(trial, counts=None, output=trial.build.output)
    return f"`{trial.build.failed.label}` fails: {first_error(said)}"
