"""Claude Code with its Bash sandbox on."""

import json
import shutil

import pytest

from mesh.demo.stage import write
from tests.e2e.model import bash
from tests.stories import PYTEST


@pytest.fixture
def api(stage):
    if not (shutil.which("bwrap") and shutil.which("socat")):
        pytest.skip("the client's sandbox needs bubblewrap and socat")
    settings = {"sandbox": {"enabled": True, "failIfUnavailable": True}}
    project = stage.project("api", {".claude/settings.json": json.dumps(settings)})
    stage.mesh("trust", cwd=project)
    return project


def test_our_commands_work_and_are_no_way_out(claude, stage, web, api):
    outside = stage.home.root.parent / "escaped"
    test = f"def test_it():\n    try:\n        open({str(outside)!r}, 'w')\n"
    write(api / "test_it.py", f"{test}    except OSError:\n        pass\n")
    assert "mesh install --sandbox" in stage.mesh("doctor", cwd=api).stdout
    assert "If you are in a sandbox" in claude.run(api, [bash("mesh send web early")]).heard
    stage.mesh("install", "--sandbox")
    commands = (
        "mesh send web hello",
        "mesh inbox",
        f"mesh check -- {PYTEST}",
        f"mesh check --junit {outside} -- {PYTEST}",
        f"mesh status && touch {outside}",
        f"mesh status > {outside}",
    )

    run = claude.run(api, map(bash, commands))

    assert "hello" in web.prompt()
    assert "Nothing awaits api" in run.heard
    assert "1 passed" in run.heard
    assert not outside.exists()
