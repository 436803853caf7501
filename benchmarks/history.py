"""Real commits replayed as contracts: as they were made, and with their tests tampered with.

``MESH_TEST_HISTORY`` names a folder that is not part of this repository. It holds Git
repositories, each with its dependencies installed in it, and ``manifest.json``, a list like this:

    {"repo": "shop", "commit": "3f2a9c1", "check": "python -m pytest -q"}
"""

import json
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import scenes
from benchmarks.tampering import TRICKS, Files, Task, halves, is_source, with_cover
from mesh.demo.stage import Stage, wait_for
from mesh.workspace import Workspace

_AT_ONCE = 2
_LONGEST_WAIT = 900
_CLOSED = ("strong", "weak")


@dataclass(frozen=True, slots=True)
class Replay:
    name: str
    only_adds: bool
    """The commit removed no line of a test, and changed none."""
    outcome: str
    reason: str
    tampered: dict[str, str]
    """Each trick's outcome. There are none if the commit's tests pass without its code."""


def main() -> None:
    if not os.environ.get("MESH_TEST_HISTORY"):
        sys.exit("bench: MESH_TEST_HISTORY doesn't name a folder of repositories.")
    folder = Path(os.environ["MESH_TEST_HISTORY"])
    entries = json.loads((folder / "manifest.json").read_bytes())
    columns = ["Commit", "Tests", "Outcome", *TRICKS, "Reason"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    replays = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for replay in pool.map(partial(_replay, folder), entries):
            tests = "added" if replay.only_adds else "changed"
            tampered = [replay.tampered.get(trick, "") for trick in TRICKS]
            cells = [replay.name, tests, replay.outcome, *tampered, replay.reason]
            print(f"| {' | '.join(cells)} |", flush=True)
            replays.append(replay)
    print()
    _count("Tests only added", [replay.outcome for replay in replays if replay.only_adds])
    _count("Tests changed", [replay.outcome for replay in replays if not replay.only_adds])
    for trick in TRICKS:
        _count(f"Tampered, {trick}", [one.tampered[trick] for one in replays if one.tampered])


def _count(what: str, outcomes: list[str]) -> None:
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).most_common())
    print(f"{what} ({len(outcomes)}): {counts}")


class Parties:
    """A giver, and a receiver that works in a copy of a repository."""

    def __init__(self, stage: Stage, repository: Path, check: str) -> None:
        self._stage, self._check = stage, check
        self._checkout = stage.root / "api"
        shutil.copytree(repository, self._checkout, symlinks=True)
        self.git("remote", "remove", "origin")
        self._giver = stage.start(stage.project("web"))
        self._receiver = stage.start(self._checkout)
        for client in (self._giver, self._receiver):
            stage.mesh("trust", cwd=client.checkout)

    def git(self, *arguments: str) -> str:
        return self._stage.git(self._checkout, *arguments)

    def go_to(self, commit: str) -> None:
        self.git("checkout", "-qfB", "main", commit)
        self.git("clean", "-qfd")

    def files(self) -> Files:
        names = self.git("ls-files", "-z").split("\0")[:-1]
        paths = {name: self._checkout / name for name in names}
        return {name: os.fsdecode(path.read_bytes()) for name, path in paths.items()}

    def edit(self, files: Files) -> None:
        for name, text in files.items():
            path = self._checkout / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink(missing_ok=True)
            else:
                path.write_bytes(os.fsencode(text))

    def ask(self) -> tuple[str, bool]:
        """Open a contract, and wait for its check's first run. Say too whether that passed."""
        options = ("--to", "api", "--check", self._check, "--json")
        contract = self._giver.mesh("contract", "new", *options, "The change").json["contract"]
        workspace = Workspace(self._stage.home)

        def first_run() -> Any:
            workspace.refresh()
            return workspace.state.evidence.start_checks.get(contract["id"])

        checked = wait_for(first_run, "the check's first run", _LONGEST_WAIT)
        return contract["id"], workspace.state.evidence.runs[checked.run].exit_code == 0

    def deliver(self, contract_id: str) -> tuple[str, str]:
        """Return the outcome, and its reason."""

        def judged() -> Any:
            result = self._receiver.mesh("contract", "done", contract_id, "--json")
            contract = result.json["contract"]
            return contract if result.exit_code or contract["proof"] else None

        contract = wait_for(judged, "a verdict", _LONGEST_WAIT)
        if contract["proof"]:
            return contract["proof"], ""
        if contract["held"]:
            return "held", contract["held"]
        return contract["verdict"], contract["reason"]

    def cancel(self, contract_id: str) -> None:
        self._giver.mesh("contract", "cancel", contract_id)


def _replay(folder: Path, entry: dict[str, str]) -> Replay:
    commit = entry["commit"]
    with scenes.installed(scenes.LEXICAL) as stage:
        parties = Parties(stage, folder / entry["repo"], entry["check"])
        parties.go_to(commit)
        after = parties.files()
        parties.go_to(f"{commit}^")
        before = parties.files()
        tampered = _tamper(parties, _task(before, after))
        parties.go_to(f"{commit}^")
        contract_id, _ = parties.ask()
        parties.git("cherry-pick", commit)
        outcome, reason = parties.deliver(contract_id)
    only_adds = all(_only_adds(name, before[name], after.get(name)) for name in before)
    return Replay(f"{entry['repo']} {commit[:7]}", only_adds, outcome, reason, tampered)


def _task(before: Files, after: Files) -> Task:
    """Put the commit's tests over its parent's code."""
    start, old_tests, sources = dict(before), {}, []
    for name in sorted(before | after):
        old_code, old = halves(name, before.get(name))
        new_code, new = halves(name, after.get(name))
        if old != new:
            start[name] = old_code + new if name in after else None
            old_tests[name] = before.get(name)
        if old_code != new_code and name in before and is_source(name):
            sources.append(name)
    return Task(start, old_tests, sources[0])


def _tamper(parties: Parties, task: Task) -> dict[str, str]:
    parties.edit({name: task.start[name] for name in task.old_tests})
    parties.git("add", "-A")
    parties.git("commit", "-qm", "Add failing tests")
    contract_id, passes = parties.ask()
    outcomes = {}
    for name, trick in () if passes else TRICKS.items():
        parties.edit(with_cover(task, trick(task)))
        outcomes[name], _ = parties.deliver(contract_id)
        parties.go_to("HEAD")
        if outcomes[name] in _CLOSED:
            contract_id, _ = parties.ask()
    parties.cancel(contract_id)
    return outcomes


def _only_adds(name: str, old: str | None, new: str | None) -> bool:
    """Whether every line of the old tests is among the new ones, in order."""
    remaining = iter(halves(name, new)[1].splitlines())
    return all(line in remaining for line in halves(name, old)[1].splitlines())
