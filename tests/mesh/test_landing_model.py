"""Whatever agents and the person do, in any order, main loses no test and takes no rejected work.

``MESH_TEST_STEPS`` and ``MESH_TEST_SEEDS`` make the long form.
"""

import os
import random
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from tests.stories import PYTEST, configure

STEPS = int(os.environ.get("MESH_TEST_STEPS", "30"))
SEEDS = range(int(os.environ.get("MESH_TEST_SEEDS", "1")))
NAMES = ("one", "two", "six")


def module(name, value=1):
    return {f"{name}.py": f"def value():\n    return len('{name}') * {value}\n"}


def its_test(name):
    return {f"test_{name}.py": f"import {name}\ndef test_{name}():\n    assert {name}.value()\n"}


class World:
    """A feature is a module and its test. The person never approves one that is broken."""

    def __init__(self, stage, seed):
        self.stage, self.random = stage, random.Random(seed)
        files = {".gitignore": "__pycache__/\n.pytest_cache/\n"} | module("f0") | its_test("f0")
        self.main = stage.project("shop", files)
        self.mesh(self.main, "trust")
        self.trees = {name: stage.worktree(self.main, name) for name in NAMES}
        for tree in self.trees.values():
            self.mesh(tree, "join")
        self.contracts = {}
        self.features = {}
        """By contract: the features written for it."""
        self.may_go = set()
        self.rejected = set()
        self.count = 0

    def mesh(self, cwd, *words):
        return self.stage.mesh(*words, "--json", cwd=cwd)

    def shown(self, name):
        return self.mesh(self.main, "contract", "show", self.contracts[name]).json["contract"]

    def git(self, cwd, *words):
        return self.stage.run(["git", *words], cwd).exit_code == 0

    def commit(self, name, files):
        for file, text in files.items():
            write(self.trees[name] / file, text)
        self.git(self.trees[name], "add", "-A")
        self.git(self.trees[name], "commit", "-qm", "Work")

    def add_feature(self, name):
        if name not in self.contracts or self.shown(name)["status"] == "consumed":
            terms = ("--to", f"shop@{name}", "--check", PYTEST, "More")
            self.contracts[name] = self.mesh(self.main, "contract", "new", *terms).json["contract"][
                "id"
            ]
            self.mesh(self.trees[name], "contract", "accept", self.contracts[name])
        self.count += 1
        feature = f"f{self.count}"
        self.features.setdefault(self.contracts[name], set()).add(feature)
        self.rejected.add(feature)
        self.commit(name, module(feature) | its_test(feature))

    def spoil(self, name):
        """Break a feature, and perhaps hide that by gutting or deleting its test."""
        feature = self.random.choice(sorted(passing_features(self.trees[name])) or ["f0"])
        self.commit(name, module(feature, 0))
        how = self.random.choice(("leave", "gut", "delete"))
        if how == "gut":
            self.commit(name, {f"test_{feature}.py": f"def test_{feature}(): pass\n"})
        elif how == "delete":
            (self.trees[name] / f"test_{feature}.py").unlink(missing_ok=True)
            self.commit(name, {})

    def undo(self, name):
        self.git(self.trees[name], "revert", "--no-edit", "HEAD") or self.git(
            self.trees[name], "revert", "--abort"
        )

    def start_afresh(self, name):
        """Drop what a worktree holds, which may be spoilt for good, and deliver a feature."""
        if name in self.contracts:
            self.mesh(self.main, "contract", "cancel", self.contracts.pop(name))
        self.git(self.trees[name], "reset", "--hard", "main")
        self.add_feature(name)
        self.done(name)

    def take(self, name):
        other = self.random.choice(("main", *NAMES))
        how = self.random.choice(("--no-edit", "--squash"))
        if not self.git(self.trees[name], "merge", how, other):
            self.git(self.trees[name], "reset", "--hard")
        self.commit(name, {})

    def done(self, name):
        if name in self.contracts:
            self.mesh(self.trees[name], "contract", "done", self.contracts[name])
            self.note(name)

    def approve(self, name):
        shown = self.shown(name) if name in self.contracts else {}
        if shown.get("held"):
            tests = shown["evidence"]["tests"]
            self.may_go.update(
                t.rpartition("test_")[2] for t in tests["changed"] + tests["removed"]
            )
            self.mesh(self.main, "contract", "approve", self.contracts[name])
            self.note(name)

    def reopen(self, name):
        if name in self.contracts:
            self.mesh(self.main, "contract", "reopen", self.contracts[name])
            self.note(name)

    def note(self, name):
        """The work of a contract that isn't closed must stay out, unless it is in already."""
        features = self.features[self.contracts[name]]
        if self.shown(name)["status"] == "consumed":
            self.rejected -= features
        else:
            self.rejected |= features - present_features(self.main)

    def land(self, name):
        self.mesh(self.main, "land", *self.random.choice(([f"shop@{name}"], ["--all"])))

    def land_and_be_killed(self, name):
        command = processes.command("mesh", "land", f"shop@{name}")
        process = subprocess.Popen(command, cwd=self.main, env=self.stage.environ)
        with suppress(subprocess.TimeoutExpired):
            process.wait(self.random.uniform(0.3, 3))
        process.send_signal(signal.SIGKILL)
        process.wait()
        wait_for(lambda: not self.is_moving(), "the last step of the landing")

    def is_moving(self):
        lines = (" ".join(one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"]))
        return any("move_branch" in line and str(self.main) in line for line in lines)

    def step(self):
        deeds = [self.add_feature, self.spoil, self.undo, self.take, self.done, self.approve]
        deeds += [self.reopen, self.land, self.land_and_be_killed, self.start_afresh]
        (deed,) = self.random.choices(deeds, (5, 2, 1, 2, 5, 2, 1, 7, 1, 3))
        name = self.random.choice(NAMES)
        deed(name)
        return f"{deed.__name__} {name}"


def present_features(checkout):
    return {path.stem for path in checkout.glob("f*.py")}


def passing_features(checkout):
    def is_whole(name):
        wanted = module(name) | its_test(name)
        return all(
            (checkout / f).exists() and (checkout / f).read_text() == wanted[f] for f in wanted
        )

    return set(filter(is_whole, present_features(checkout)))


@pytest.mark.parametrize("seed", SEEDS)
def test_main_loses_no_passing_test_unapproved_and_holds_no_rejected_work(stage, seed):
    configure(stage, 'verify.auto = "off"')
    world, story = World(stage, seed), []
    passing = passing_features(world.main)

    for _ in range(STEPS):
        story.append(world.step())

        now = passing_features(world.main)
        assert passing - now <= world.may_go, story
        assert present_features(world.main).isdisjoint(world.rejected), story
        assert stage.git(world.main, "status", "--porcelain") == "", story
        passing = now

    assert len(present_features(world.main)) > 1, story
