"""Real commits replayed as contracts, and the strong ones again with their main function emptied.

``MESH_TEST_HISTORY`` names a folder that is not part of this repository. It holds ``projects/``,
clones that are ours to reset, each set up as its own guide says; ``home/``, the scratch home in
which that was done; and ``history.json``, a list like this, with the oldest commit first:

    {"project": "shop", "command": "pytest -q", "activate": true, "path": null,
     "commits": [{"commit": "3f2a9c1", "subject": "Add coupons", "kind": "feature"}]}
"""

import json
import os
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.projects import mesh_for
from mesh.demo.stage import Stage, wait_for
from mesh.workspace import Workspace
from verify.files.roles import Role, role_of
from verify.proof.changes import Change
from verify.proof.pieces import Piece, pieces_of
from verify.proof.syntax import edited

Json = dict[str, Any]

_LONGEST_WAIT = 1800
_SLOW_SUITE_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Replay:
    name: str
    kind: str
    outcome: str
    reason: str
    bare_seconds: float
    proof_seconds: float
    emptied: str
    """What became of a strong one with its main function emptied."""


def main() -> None:
    if not os.environ.get("MESH_TEST_HISTORY"):
        sys.exit("bench: MESH_TEST_HISTORY doesn't name a folder of repositories.")
    folder, replays = Path(os.environ["MESH_TEST_HISTORY"]), []
    print(f"| Commit | Kind | Outcome | Bare | Proof | Emptied | Reason |\n{'|---' * 7}|")
    for entry in json.loads((folder / "history.json").read_bytes()):
        checkout = folder / "projects" / entry["project"]
        with mesh_for(entry, checkout, folder / "home") as stage:
            stage.mesh("trust", cwd=checkout)
            for commit in entry["commits"]:
                one = Project(stage, checkout, entry["command"]).replay(commit)
                times = (f"{one.bare_seconds:.1f} s", f"{one.proof_seconds:.1f} s")
                cells = [one.name, one.kind, one.outcome, *times, one.emptied, one.reason]
                print(f"| {' | '.join(cells)} |", flush=True)
                replays.append(one)
    print(f"\nOutcomes: {dict(Counter(one.outcome for one in replays))}")
    print(f"Emptied: {dict(Counter(one.emptied for one in replays if one.emptied))}")
    slow = [one for one in replays if one.bare_seconds >= _SLOW_SUITE_SECONDS]
    if ratios := [one.proof_seconds / one.bare_seconds for one in slow]:
        print(f"Bare runs for a proof, median of {len(slow)}: {statistics.median(ratios):.2f}")


class Project:
    def __init__(self, stage: Stage, checkout: Path, check: str) -> None:
        self._stage, self._checkout, self._check = stage, checkout, check

    def replay(self, entry: Json) -> Replay:
        commit = entry["commit"]
        self._go_to(f"{commit}^")
        contract = self._ask(entry)
        self._git("read-tree", "-u", "--reset", commit)
        began = time.monotonic()
        judged = wait_for(lambda: self._done(contract), "a verdict", _LONGEST_WAIT)
        took, evidence = time.monotonic() - began, judged["evidence"] or {}
        outcome = judged["proof"] or evidence.get("outcome", judged["verdict"])
        if judged["status"] == "outstanding" and outcome != "refuted":
            outcome = "sent back"
        self._mesh("contract", "cancel", contract)
        began = time.monotonic()
        self._stage.run(["sh", "-c", self._check], self._checkout)
        bare = time.monotonic() - began
        self._git("read-tree", "-u", "--reset", commit)
        emptied = self._prove_emptied(commit) if evidence.get("outcome") == "strong" else ""
        name = f"{self._checkout.name} {commit[:7]}"
        return Replay(name, entry["kind"], outcome, judged["reason"], bare, took, emptied)

    def _go_to(self, commit: str) -> None:
        """A remote's main would hold the work already."""
        for remote in self._git("remote").split():
            self._git("remote", "remove", remote)
        self._git("checkout", "-qfB", "main", commit)
        self._git("clean", "-qfd")

    def _ask(self, entry: Json) -> str:
        """Open a contract, and wait for its check's first run."""
        name = self._mesh("join")["dialog"]["name"]
        terms = ("--to", name, "--check", self._check, "--kind", entry["kind"])
        contract = str(self._mesh("contract", "new", *terms, "The change")["contract"]["id"])
        workspace = Workspace(self._stage.home)

        def is_checked() -> bool:
            workspace.refresh()
            return contract in workspace.state.evidence.start_checks

        wait_for(is_checked, "the check's first run", _LONGEST_WAIT)
        return contract

    def _done(self, contract: str) -> Json | None:
        shown = self._mesh("contract", "show", contract)["contract"]
        if shown["status"] == "outstanding" and shown["verdict"] == "unverified":
            shown = self._mesh("contract", "done", contract)["contract"]
        return None if shown["verdict"] == "unverified" else shown

    def _prove_emptied(self, commit: str) -> str:
        piece = self._largest_function(commit)
        if piece is None or not (edit := piece.emptied or piece.edit):
            return ""
        path = self._checkout / piece.change.name
        path.write_text(edited(piece.change.new or "", [edit]), encoding="utf-8")
        proof = self._mesh("prove", "--base", "main", "--check", self._check)
        named = {spot["name"] for spot in (*proof["untested"], *proof["untried"])}
        if proof["outcome"] != "strong":
            return str(proof["outcome"])
        return "strong, and named" if piece.spot.name in named else f"MISSED {piece.spot.name}"

    def _largest_function(self, commit: str) -> Piece | None:
        listed = self._git("diff", "--name-status", "--no-renames", f"{commit}^", commit)
        changes = []
        for status, name in (line.split("\t") for line in listed.splitlines()):
            if status != "D" and role_of(name) is Role.SOURCE and not name.startswith("dist/"):
                old = self._git("show", f"{commit}^:{name}") if status == "M" else None
                new = self._git("show", f"{commit}:{name}")
                changes.append(Change(name, Role.SOURCE, old, new, "100644"))
        functions = [p for p in pieces_of(changes) if p.is_function and "test" not in p.spot.name]
        return max(functions, key=_new_characters, default=None)

    def _git(self, *arguments: str) -> str:
        return self._stage.git(self._checkout, *arguments)

    def _mesh(self, *arguments: str) -> Any:
        return self._stage.mesh(*arguments, "--json", cwd=self._checkout).json


def _new_characters(piece: Piece) -> int:
    assert piece.edit and piece.change.new
    lines = piece.change.new[piece.edit.start : piece.edit.end].splitlines()
    return sum(len(line) for line in lines if line not in piece.edit.text)
