"""The steps of the GitHub Action, run as a runner would on a pull request."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from mesh.demo.stage import write
from tests.environments import SOURCE
from tests.mesh.test_landing import SHOP, TAX
from tests.mesh.test_proved_landing import SKIPPED

STEPS = {
    step["name"]: step
    for step in yaml.safe_load((SOURCE / "action.yml").read_bytes())["runs"]["steps"]
}
ACTIONLINT = shutil.which(
    "actionlint", path=f"{SOURCE / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"
)
LABELLED = {"action": "labeled", "label": {"name": "proof-approved"}}


class Runner:
    def __init__(self, stage):
        self.stage, self.checkout = stage, stage.project("shop", SHOP)
        self.temp = stage.root / "temp"
        python = f'#!/bin/sh\nexec {sys.executable} "$@"\n'
        write(self.temp / "dialog-mesh/bin/python", python).chmod(0o755)

    def open(self, files):
        """Check out the merge of a branch that has ``files``."""
        git = self.stage.git
        git(self.checkout, "switch", "-qc", "work")
        for name, text in files.items():
            write(self.checkout / name, text)
        git(self.checkout, "add", "-A")
        git(self.checkout, "commit", "-qm", "Work")
        self.base, self.head = git(self.checkout, "rev-parse", "main", "work").split()
        git(self.checkout, "switch", "-q", "--detach", "main")
        git(self.checkout, "merge", "-q", "--no-ff", "--no-edit", "work")

    def run(self, step="Prove the change", environ=None, **event):
        request = {
            "base": {"sha": self.base},
            "head": {"sha": self.head},
            "user": {"login": "author"},
        }
        event = {
            "action": "opened",
            "pull_request": request,
            "sender": {"login": "lee", "type": "User"},
        } | event
        self.summary = write(self.temp / "summary.md", "")
        variables = {
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_ACTION_PATH": str(SOURCE),
            "GITHUB_EVENT_PATH": str(write(self.temp / "event.json", json.dumps(event))),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "MESH_LABEL": "proof-approved",
            "PYTHON": sys.executable,
        }
        command = ["bash", "-eo", "pipefail", "-c", STEPS[step]["run"]]
        return self.stage.run(command, self.checkout, variables | (environ or {}))


@pytest.fixture
def runner(stage):
    return Runner(stage)


def test_every_step_runs_and_it_annotates_what_no_test_notices(runner):
    shutil.rmtree(runner.temp / "dialog-mesh")
    runner.open(TAX | {"tax.py": TAX["tax.py"] + "def unused(): return 7\n"})

    results = [runner.run(step) for step in STEPS]

    assert [result.exit_code for result in results] == [0, 0, 0], results
    assert (
        "::warning file=tax.py,line=5,title=Untested::No test notices unused." in results[2].stdout
    )
    assert runner.summary.read_text().startswith("### Proof: strong")


def test_a_branch_cannot_loosen_its_judge_or_command_the_runner(runner):
    settings = '[verify]\ncommands = { tests = "true" }\n'
    shouting = "def test_b():\n    raise Exception('x\\n::add-mask::a ##[error]b')\n"
    runner.open({".mesh.toml": settings, "test_b.py": shouting})

    result = runner.run()

    (line,) = result.stdout.strip().splitlines()
    assert (result.exit_code, line.startswith("::error title=Proof%3A refuted::")) == (1, True)
    assert "##[" not in line


def test_a_label_approves_a_hold_only_as_a_maintainer_adds_it(runner):
    runner.open({"test_shop.py": SKIPPED} | TAX)

    assert runner.run(action="synchronize").exit_code == 3
    assert "add the label `proof-approved`" in runner.summary.read_text()
    assert runner.run(**LABELLED, sender={"login": "agent[bot]", "type": "Bot"}).exit_code == 3
    assert runner.run(**LABELLED).exit_code == 0


def test_it_never_passes_where_nothing_could_run(stage, runner):
    runner.open(TAX)
    write(stage.root / "bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
    assert (
        runner.run(environ={"PATH": f"{stage.root / 'bin'}:{stage.environ['PATH']}"}).exit_code == 3
    )

    stage.git(stage.root, "clone", "-q", "--depth=1", runner.checkout.as_uri(), "shallow")
    runner.checkout = stage.root / "shallow"
    result = runner.run()

    assert (result.exit_code, "fetch-depth: 0" in result.stdout) == (3, True)


@pytest.mark.skipif(ACTIONLINT is None, reason="actionlint isn't installed")
def test_actionlint_accepts_the_manuals_workflow_with_our_action(stage):
    manual = (SOURCE / "docs/ci.md").read_text()
    workflow = (
        manual.partition("```yaml\n")[2].partition("```")[0].replace("OWNER/dialog-mesh@main", "./")
    )
    files = {
        "action.yml": (SOURCE / "action.yml").read_text(),
        ".github/workflows/proof.yml": workflow,
    }

    done = subprocess.run(
        [ACTIONLINT], cwd=stage.project("site", files), capture_output=True, check=False
    )

    assert (done.returncode, done.stdout, "uses: ./" in workflow) == (0, b"", True)


def test_the_hook_for_pre_commit_stops_only_a_refuted_push(stage, runner):
    (hook,) = yaml.safe_load((SOURCE / ".pre-commit-hooks.yaml").read_bytes())
    command = ["sh", "-c", hook["entry"]]
    assert stage.run(command, runner.checkout).exit_code == 0

    runner.open({"shop.py": "A = 0\n"})

    assert stage.run(command, runner.checkout).exit_code == 1
