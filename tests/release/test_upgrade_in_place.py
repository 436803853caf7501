"""A session that runs under the released commit carries on under today's code."""

import subprocess
import sys

import pytest

import mesh
from mesh.demo.stage import Stage, wait_for, write
from tests.environments import SOURCE, copied_installation, install
from tests.stories import PASSING, PYTEST, ask, configure, contract, opening, sidecars, trust

RELEASED = "9bfcd95"


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A stage on which the release is installed, and its folder of packages."""
    if subprocess.run(["git", "cat-file", "-e", RELEASED], cwd=SOURCE, check=False).returncode:
        pytest.skip("this clone lacks the released commit")
    stage = Stage(tmp_path)
    python, version = copied_installation(stage)
    install(version.parent.parent, RELEASED)
    monkeypatch.setattr(sys, "executable", python)
    configure(stage)
    assert stage.mesh("install").exit_code == 0
    yield stage, version.parent.parent
    stage.close()


def test_a_running_session_carries_on(released):
    stage, packages = released
    web = stage.start(stage.project("web"))
    api = stage.start(stage.project("api", {"test_it.py": PASSING}))
    trust(web, api)
    before = ask(web, "api", "--check", PYTEST)
    api.hear(before)
    write(web.memory / "broken.md", "---\ncontracts: [\n---\n")
    write(web.memory / "late.md", opening("cnt_2", deadline="next friday"))
    problems = stage.mesh("status", "--json").json["needs"]
    assert [stage.mesh("dismiss", need["id"]).exit_code for need in problems] == [0, 0]

    install(packages)
    wait_for(lambda: [s for s in sidecars(api) if s.version == mesh.__version__], "the restart")
    assert '"args"' not in (stage.claude / "settings.json").read_text(encoding="utf-8")

    after = ask(web, text="Refunds accept a coupon")
    api.hear(after)
    assert "no starting point was kept" in api.mesh("contract", "done", before).stdout
    assert web.mesh("contract", "approve", before).exit_code == 0
    assert contract(stage, before)["status"] == "consumed"
    needs = stage.mesh("status", "--json").json["needs"]
    assert "problem" not in {need["kind"] for need in needs}
