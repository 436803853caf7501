"""An agent is added as CONTRIBUTING.md says: by a package, and its row in ``AGENTS``."""

import json
import os
import sys
from pathlib import Path

import pytest

from mesh.demo.stage import Stage, wait_for, write
from mesh.runtime import processes
from tests.environments import copied_installation
from tests.stories import configure

pytestmark = pytest.mark.real_processes

TOY = Path(__file__).with_name("toy_agent.py")
ROW = """
from mesh.agents.toy import Toy
AGENTS["toy"] = Toy()
"""


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """A stage on which a copy of the package has the toy agent, and its hooks are installed."""
    stage = Stage(tmp_path)
    python, version = copied_installation(stage)
    agents = version.parent / "agents"
    write(agents / "toy/__init__.py", TOY.read_text())
    write(agents / "__init__.py", (agents / "__init__.py").read_text() + ROW)
    monkeypatch.setattr(sys, "executable", python)
    configure(stage)
    assert stage.mesh("install", "--agent", "toy").exit_code == 0
    yield stage
    stage.close()
    logs = "".join(log.read_text() for log in stage.home.logs.glob("*.log"))
    assert "Traceback" not in logs
    assert "can't apply the deny rules" not in logs


def hooks_file(stage):
    return Path(stage.environ["HOME"], ".toy/hooks.json")


def fire(stage, checkout, event, **fields):
    """Run one of the toy's hooks, with this process as the agent."""
    line = json.loads(hooks_file(stage).read_text())[event]
    payload = json.dumps({"chat": "chat-1", "folder": str(checkout), **fields})
    return stage.run(["/bin/sh", "-c", line], checkout, stdin=payload).json


def test_its_session_is_introduced_and_gets_its_mail(stage):
    web, api = stage.project("web"), stage.project("api")
    stage.mesh("join", cwd=api)
    assert stage.mesh("send", "api", "Coupons are next", cwd=web).exit_code == 0

    told = fire(stage, api, "SessionStart")["say"] + fire(stage, api, "Prompt", typed="hi")["say"]

    assert "This session is the dialog api" in told
    assert told.count("Coupons are next") == 1


def test_doctor_fires_its_hook_and_uninstall_removes_it(stage):
    assert "a hook of Toy's was fired, and answered" in stage.mesh("doctor").stdout

    assert stage.mesh("uninstall").exit_code == 0
    assert not hooks_file(stage).exists()


def test_deny_rules_hold_for_it_even_when_no_sidecar_can_start(stage):
    api = stage.project("api", {"RULES.md": "---\ndeny:\n  commands: [npm publish]\n---\nRules."})
    assert stage.mesh("layers", "pin", "RULES.md", cwd=api).exit_code == 0
    fire(stage, api, "SessionStart")
    assert fire(stage, api, "PreToolUse", shell="npm test")["veto"] is None
    assert "denies the command" in fire(stage, api, "PreToolUse", shell="npm publish")["veto"]

    processes.end_all(stage.home)
    lock = stage.home.run / f"sidecar-{os.getpid()}.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()

    reply = wait_for(lambda: fire(stage, api, "PreToolUse", shell="npm publish"), "an answer")
    assert "denies the command" in reply["veto"]
    assert processes.running(stage.home, "sidecar") == []
