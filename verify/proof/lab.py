"""Run the check on any tree, as the checkout's files with the differences laid over them."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from scanner.errors import BadInput
from scanner.proofs import Run
from verify.files.tree import hash_tree, list_tree
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.take import take_snapshot
from verify.run.copy.overlay import Replacement, tree_with
from verify.run.plan import Plan, make_plan
from verify.run.remembered import remembered
from verify.run.request import Request, RunConfig
from verify.runs import execute

Turn = Callable[[Plan], AbstractContextManager[object]]
"""Entered round each run, for a caller that shares the machine with others."""

_ATTEMPTS = 3


class Lab:
    """Runs the check of ``request`` on any tree, with the dependencies of its checkout."""

    def __init__(
        self,
        shadow: Shadow,
        request: Request,
        config: RunConfig,
        turn: Turn = lambda _: nullcontext(),
    ) -> None:
        self.shadow = shadow
        self.request = request
        self.config = config
        self.runs = 0
        """How many times a command has been started."""
        self.seconds = 0.0
        self._turn = turn
        self._files: tuple[str, dict[str, str]] | None = None
        """The checkout's files as a tree of Git's, and as hashes."""
        self._overlays: dict[str, list[Replacement]] = {}

    def plan(self, tree: str, request: Request, files: Sequence[Replacement] = ()) -> Plan:
        """Plan a run on ``tree`` with ``files`` laid over it, though the author edits on."""
        for _ in range(_ATTEMPTS):
            own_tree, hashes = self._files = self._files or self._read_checkout()
            if tree not in self._overlays:
                self._overlays[tree] = self.shadow.replacements(own_tree, tree)
            overlay = {file.name: file for file in (*self._overlays[tree], *files)}
            plan = make_plan(replace(request, overlay=tuple(overlay.values())), self.config)
            if plan.hashes == hashes:
                return plan
            self._files, self._overlays = None, {}
        raise _kept_changing()

    def run(
        self,
        tree: str,
        request: Request,
        files: Sequence[Replacement] = (),
        can_stand: Callable[[Run], bool] = lambda _: False,
    ) -> Run:
        """Run ``request``, unless an earlier run on the same files ``can_stand`` for it."""
        for _ in range(_ATTEMPTS):
            plan = self.plan(tree, request, files)
            if (earlier := remembered(plan)) and can_stand(earlier):
                return earlier
            with self._turn(plan):
                # An equal run may have been made while we waited.
                if (earlier := remembered(plan)) and can_stand(earlier):
                    return earlier
                began = time.monotonic()
                run = execute(plan.request, self.config, plan)
            self.runs += run.trials
            self.seconds += time.monotonic() - began
            if run.tree in (None, tree_with(plan.hashes, plan.request.overlay)):
                return run
        raise _kept_changing()

    def _read_checkout(self) -> tuple[str, dict[str, str]]:
        """Hash the files and then snapshot them, so that a later plan notices an edit between."""
        checkout, exclude = self.request.checkout.resolve(), self.request.exclude
        listing = list_tree(checkout, self.config.environ, exclude)
        hashes = hash_tree(checkout, listing, self.config.cache)
        return take_snapshot(self.shadow, checkout, exclude).tree, hashes


def _kept_changing() -> BadInput:
    return BadInput("the files kept changing while the check ran. Try again when they are still")
