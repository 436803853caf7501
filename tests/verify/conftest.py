"""Real projects in real repositories, and a site to verify them at."""

import hashlib
import math
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import time
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest

from scanner.proofs import Claim
from scanner.settings import Limits
from tests.conftest import CHECKOUT
from verify.commands.grammar import kind_of
from verify.proof.engine import Question, prove
from verify.proof.lab import Lab
from verify.proof.snapshots.shadow import shadow_of
from verify.proof.snapshots.take import take_snapshot
from verify.run.plan import make_plan
from verify.run.request import Consent, Request, RunConfig
from verify.run.reuse import key_of
from verify.run.sandbox.probe import find_sandbox
from verify.run.sandbox.view import NoSandbox
from verify.runs import execute
from verify.settings import VerifySettings
from verify.verdicts import judge

PYTEST = "python -m pytest -q"
REPORTED = "(counted from the runner's report)"
PASSING = "def test_one(): pass\ndef test_two(): pass\n"
NODE_MODULES = CHECKOUT / ".tools" / "runners" / "node_modules"
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), str(CHECKOUT / ".tools" / "bin"), os.environ["PATH"]]
)


def needs(*tools):
    absent = [tool for tool in tools if not shutil.which(tool, path=PATH)]
    reason = f"{', '.join(absent)} isn't installed; see scripts/install-test-tools"
    return pytest.mark.skipif(bool(absent), reason=reason)


def has_sandbox():
    try:
        return bool(find_sandbox({"PATH": PATH}))
    except NoSandbox:
        return False


needs_sandbox = pytest.mark.skipif(not has_sandbox(), reason="bubblewrap doesn't work here")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def snapshot(folder):
    """Every name, time and content under ``folder``, the git index included."""
    state = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            content = hashlib.sha256(path.read_bytes()).digest() if path.is_file() else None
            state[path] = (path.lstat().st_mtime_ns, content)
    return state


@dataclass
class Project:
    path: Path
    state: Path
    environ: dict[str, str]
    trials: int = 0

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return self

    def shell(self, *argv):
        done = subprocess.run(
            argv, cwd=self.path, env=self.environ, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        self.shell("git", "add", "-A")
        self.shell("git", "commit", "-qm", "Work")
        return self.shell("git", "rev-parse", "HEAD")

    def at(self, path):
        return Project(path, self.state, self.environ)

    def make_venv(self):
        """A real environment that borrows pytest from ours. Returns its site-packages."""
        venv.create(self.path / ".venv", symlinks=True)
        packages = next(self.path.glob(".venv/lib/*/site-packages"))
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib") + "\n")
        return packages

    def link_node_tools(self):
        (self.path / "node_modules" / ".bin").mkdir(parents=True)
        for entry in [*NODE_MODULES.glob("[!.]*"), *NODE_MODULES.glob(".bin/*")]:
            (self.path / "node_modules" / entry.relative_to(NODE_MODULES)).symlink_to(entry)

    def config(self, limits=None, **settings):
        places = (self.state / "cache", self.state / "scratch")
        settings = VerifySettings(**settings)
        return RunConfig(settings, limits or Limits(), self.environ, *places, private=(self.state,))

    def key(self, command=PYTEST, **settings):
        return key_of(make_plan(Request(self.path, command), self.config(**settings)))

    def verify(self, command=PYTEST, claimed=None, *, config=None, seen=(), **declared):
        """Judge a claim, and hold every run to leaving nothing changed, and no variables."""
        kind = declared.pop("kind", kind_of(command) or "tests")
        claim = Claim("green", 1, kind, command, claimed, **declared)
        terms = (claim.cwd, claim.commit, bool(claim.min_coverage))
        request = Request(
            self.path,
            command,
            *terms,
            claimed=claimed,
            seen_passing=frozenset(seen),
            consent=Consent.TO_CLAIMS,
        )
        config = config or self.config()
        before = snapshot(self.path)
        run = execute(request, config)
        assert snapshot(self.path) == before
        assert not list(config.scratch.glob("*/run/shims"))
        self.trials += run.trials
        assert run.key is None or run.key == key_of(make_plan(request, config))
        return judge(claim, [run], None)

    def prove(self, before, after, command=PYTEST, then=None, config=None, **terms):
        """Commit ``before``, write ``after`` and run the script ``then``. Judge that change."""
        base = self.write(before).commit()
        self.write(after)
        if then:
            self.shell("sh", "-c", then)
        request = Request(self.path, command, consent=Consent.TO_COMMAND)
        with shadow_of(self.path, self.state, self.environ) as shadow:
            head = take_snapshot(shadow, self.path).commit
            lab = Lab(shadow, request, config or self.config())
            return prove(lab, Question(base, head, **{"spare_seconds": math.inf} | terms))

    def count_trials(self):
        """Return a function that counts the trials since its last call."""
        self.trials = 0

        def take():
            count, self.trials = self.trials, 0
            return count

        return take


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shop").mkdir()
    environ = dict(os.environ, PATH=PATH)
    return Project(tmp_path / "shop", tmp_path / "state", environ)


@pytest.fixture
def project(folder):
    folder.shell("git", "init", "-q")
    return folder.write({".gitignore": ".venv/\nnode_modules/\n.env\n"})
