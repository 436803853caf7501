"""Remember what the trials of a command have found, for as long as the content is the same.

It only ever saves trials. Losing it changes no verdict.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import msgspec

from scanner.files import keep_newest, write_atomically
from verify.explain.builds import find_builds
from verify.explain.finding import Finding
from verify.explain.ignored_kinds import IgnoredKind
from verify.explain.inventory import ignored_files, take_inventory
from verify.files.tree import digest, hash_files, name_of
from verify.run.plan import Plan
from verify.run.trial import Recipe, Trial
from verify.runners.runner import Build

_MOST_FILES = 2000
_KEPT_ANSWERS = 8
_KEPT_COMMANDS = 200


class Memory:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        steps = [(step.argv, step.cwd, step.variables) for step in plan.steps]
        name = digest(repr((plan.config.release, plan.config.settings, plan.originals, steps)))
        self._path = plan.config.cache / "diagnoses" / name
        self._known: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            checksum, _, body = self._path.read_text(encoding="utf-8").partition("\n")
            self._known = json.loads(body) if checksum == digest(body) else {}

    def recipe(self) -> Recipe | None:
        """Return the recipe that last passed, less the files that are harmless no longer."""
        if "recipe" not in self._known:
            return None
        known = dict(self._known["recipe"])
        if known["files"]:
            # A build that has appeared since may make those files afresh.
            if known.get("builds_known") != _names(self._builds()):
                return None
            groups = take_inventory(self._plan).groups
            harmless = {name for g in groups if g.kind is IgnoredKind.HARMLESS for name in g.files}
            known["files"] = harmless.intersection(known["files"])
        return self._recipe_of(known)

    def note_recipe(self, recipe: Recipe) -> None:
        self._note("recipe", _stored(recipe) | {"builds_known": _names(self._builds())})

    def lack(self, builds: Sequence[Build]) -> tuple[Recipe, Finding] | None:
        """Return what a clean copy last lacked, if those files and ``builds`` are the same."""
        known = self._known.get("lack")
        if not known or known["content"] != self._content_of(known["files"]):
            return None
        if known["builds_known"] != _names(builds):
            return None
        return self._recipe_of(known), msgspec.convert(known["finding"], Finding)

    def note_lack(self, recipe: Recipe, finding: Finding, builds: Sequence[Build]) -> None:
        if len(recipe.files) <= _MOST_FILES:
            found = {"content": self._content_of(sorted(recipe.files)), "finding": asdict(finding)}
            self._note("lack", _stored(recipe) | found | {"builds_known": _names(builds)})

    def skips_are_unrelated(self, trial: Trial, ignored: str) -> bool:
        """Whether a control with these ignored files has skipped the same tests."""
        return self._known.get("skips") == [len(trial.skips), ignored]

    def note_unrelated_skips(self, trial: Trial, ignored: str | None) -> None:
        self._note("skips", [len(trial.skips), ignored])

    def unfailing_steps(self, configuration: str) -> list[int] | None:
        """Return the steps that passed on broken source, if that has been tried."""
        answer: list[int] | None = self._known.get("unfailing", {}).get(configuration)
        return answer

    def note_unfailing_steps(self, configuration: str, steps: list[int]) -> None:
        earlier = list(self._known.get("unfailing", {}).items())[-_KEPT_ANSWERS:]
        self._note("unfailing", dict([*earlier, (configuration, steps)]))

    def _recipe_of(self, known: dict[str, Any]) -> Recipe:
        plan = self._plan
        builds = self._builds() if known["builds"] else ()
        folders = [name for name in known["folders"] if (plan.checkout / name).is_dir()]
        return Recipe(frozenset(known["files"]), frozenset(folders), builds)

    def _builds(self) -> tuple[Build, ...]:
        return find_builds(self._plan, ignored_files(self._plan))

    def _content_of(self, names: list[str]) -> str:
        ignored = [name for name in names if name not in self._plan.hashes]
        return name_of(hash_files(self._plan.checkout, ignored, None))

    def _note(self, key: str, value: object) -> None:
        self._known[key] = value
        body = json.dumps(self._known)
        with suppress(OSError):
            write_atomically(self._path, f"{digest(body)}\n{body}")
            keep_newest(self._path, _KEPT_COMMANDS)


def _names(builds: Sequence[Build]) -> list[str]:
    return [f"{step.cwd} {step.command}" for step in builds]


def _stored(recipe: Recipe) -> dict[str, object]:
    files, folders = sorted(recipe.files), sorted(recipe.folders)
    return {"files": files, "folders": folders, "builds": bool(recipe.builds)}
