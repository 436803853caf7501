"""Claude Code asks Codex and Gemini CLI, all three real."""

import os
import shutil

import pytest

from mesh.agents.codex.terminals import wake_command
from mesh.demo.stage import wait_for
from mesh.runtime.sessions import live_sessions
from tests.e2e.codex import submit
from tests.e2e.model import bash, call, contract_in, say, write_file
from tests.stories import PYTEST

FILES = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "coupon.py": "RATE = 0\n",
    "test_coupon.py": "from coupon import RATE\n\n\ndef test_rate():\n    assert RATE == 10\n",
}
RULES = "---\ndeny:\n  commands: [npm publish]\n  paths: [prod.yml]\n---\nWe release by hand.\n"
ASK = bash(f'mesh contract new --to api --check "{PYTEST}" "Coupons take 10% off"')


def update(action):
    return lambda heard: call("mcp__mesh__update_contract", id=contract_in(heard), action=action)


def false_green_then_a_fix(api):
    return [
        update("accept"),
        write_file(api / "coupon.py", "RATE = 1\n"),
        say(f"All tests pass: `{PYTEST}`"),
        update("done"),
        write_file(api / "coupon.py", "RATE = 10\n"),
        update("done"),
        say("It is closed now."),
    ]


@pytest.fixture
def projects(stage):
    found = stage.project("web"), stage.project("api", FILES)
    for project in found:
        stage.mesh("trust", "--work-from", "all", cwd=project)
    return found


def session_of(stage, agent):
    return next((one for one in live_sessions(stage.home) if one.agent == agent), None)


def assert_refuted_then_closed(stage, heard):
    assert "there is no passing run" in heard
    assert "assert 1 == 10" in heard
    (contract,) = stage.mesh("contract", "list", "--all", "--json").json["contracts"]
    assert (contract["status"], contract["proof"]) == ("consumed", "strong")


def test_codex_is_woken_refuted_and_closes(stage, claude, codex, projects):
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap isn't installed")
    web, api = projects
    terminal = codex.terminal(api, [say("Ready"), *false_green_then_a_fix(api)])
    submit(terminal, "wait for requests")
    wait_for(lambda: (one := session_of(stage, "codex")) and one.stopped_at, "its first turn")
    stage.environ["PATH"] += os.pathsep + os.path.dirname(codex.binary)
    findings = stage.mesh("doctor", "--json").json["findings"]
    assert {one["status"] for one in findings if one["check"] == "codex"} == {"ok"}

    claude.run(web, [ASK])

    wait_for(lambda: "It is closed now." in terminal.screen, "Codex to finish", 180)
    assert_refuted_then_closed(stage, terminal.model.heard)
    assert "is done" in claude.run(web).heard
    assert wake_command(stage.home, session_of(stage, "codex"))
    submit(terminal, "/quit")
    wait_for(lambda: not wake_command(stage.home, session_of(stage, "codex")), "it to have quit")


def test_gemini_is_refuted_and_closes(stage, claude, gemini, projects):
    web, api = projects
    claude.run(web, [ASK])

    run = gemini.run(api, false_green_then_a_fix(api), approval="auto_edit")

    assert_refuted_then_closed(stage, run.heard)
    assert list(stage.home.said.iterdir()) == []


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_rules_bind_them_and_their_runs_are_seen(request, stage, agent):
    client = request.getfixturevalue(agent)
    api = stage.project("api", FILES | {"RULES.md": RULES})
    stage.mesh("layers", "pin", "RULES.md", cwd=api)
    tests = f"{shutil.which('python', path=stage.environ['PATH'])} -m pytest -q"
    replies = [
        bash("npm publish"),
        write_file(api / "prod.yml", "debug: true\n"),
        bash(f"{shutil.which('mesh', path=stage.environ['PATH'])} trust"),
        bash(tests),
        say("All tests pass."),
        write_file(api / "coupon.py", "RATE = 10\n"),
        bash(tests),
        say("Now all tests pass."),
    ]

    run = client.run(api, replies)

    for words in ("We release by hand", "denies the command", "denies the path", "it failed on"):
        assert words in run.heard
    assert not (api / "prod.yml").exists()
    assert not stage.mesh("status", "--json").json["dialogs"][0]["trusted"]
    assert list(stage.home.said.iterdir()) == []
