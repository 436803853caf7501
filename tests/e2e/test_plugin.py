"""The plugin, the status line and the permission rules, as the real client runs them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from mesh.agents.claude.payloads import HOOKED
from mesh.agents.claude.plugin import plugin_hooks
from mesh.demo.stage import Client, wait_for, write
from mesh.runtime.sessions import live_sessions
from tests.e2e.claude import Model
from tests.e2e.model import bash
from tests.stories import ask

CHECKOUT = Path(__file__).resolve().parents[2]
FORWARD = CHECKOUT / "plugin" / "hooks" / "forward"


def client_says(claude, *arguments, cwd=None, replies=()):
    model = Model(replies)
    try:
        done = subprocess.run(
            [claude.binary, *arguments],
            cwd=cwd or claude.stage.root,
            env=claude.environ(model),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
    finally:
        model.close()
    assert done.returncode == 0, done
    return done.stdout + model.heard


@pytest.fixture
def plugin(claude):
    client_says(claude, "plugin", "marketplace", "add", str(CHECKOUT))
    client_says(claude, "plugin", "install", "mesh@dialog-mesh")


def forward(stage, session, event, **environ):
    event_json = {"hook_event_name": event, "session_id": "s", "cwd": str(session.checkout)}
    environ |= session.environ | {"CLAUDE_PLUGIN_DATA": str(stage.root / "plugin data")}
    return stage.run([str(FORWARD), event], session.checkout, environ, json.dumps(event_json))


def test_the_marketplace_and_the_plugin_are_valid_and_hook_every_event(claude):
    for folder in (CHECKOUT, CHECKOUT / "plugin"):
        assert "passed" in client_says(claude, "plugin", "validate", "--strict", str(folder))
    assert json.loads(FORWARD.with_name("hooks.json").read_bytes()) == plugin_hooks()


def test_the_plugin_alone_brings_mail_tools_and_the_skill(claude, stage, web, plugin):
    asked = ask(web)
    assert "plugin still runs" in stage.mesh("uninstall").stderr
    inbox = "mcp__plugin_mesh_mesh__inbox"

    run = claude.run(stage.project("api"), [{"tool": inbox}], "hello", "--allowedTools", inbox)

    assert f"Contract {asked} from web" in str(run.requests[0]["messages"])
    assert "mesh:coordinate" in json.dumps(run.requests[0])
    assert '"dialog":"api"' in run.heard.replace(" ", "")


def test_with_mesh_install_as_well_each_event_is_answered_once(claude, stage, plugin):
    run = claude.run(stage.project("api"))

    assert run.heard.count("This session is the dialog api") == 1
    assert not list(stage.claude.glob("plugins/data/*/links"))


def test_the_plugins_hook_wakes_an_idle_terminal(claude, stage, plugin):
    stage.mesh("uninstall")
    web, terminal = stage.project("web"), claude.terminal(stage.project("api"))
    wait_for(lambda: live_sessions(stage.home), "the session to start")

    stage.mesh("send", "api", "the column is renamed", cwd=web)

    terminal.wait_to_hear("the column is renamed")
    assert "Mail for api" in terminal.model.heard


@pytest.mark.parametrize("mesh", [None, "#!/bin/sh\necho usage; exit 2\n"], ids=["none", "foreign"])
def test_without_our_command_the_plugins_hooks_exit_0_in_silence(stage, mesh):
    stage.mesh("uninstall")
    session, programs = Client(stage, stage.project("api")), stage.root / "programs"
    if mesh:
        write(programs / "mesh", mesh).chmod(0o755)

    path = os.pathsep.join((str(programs), os.defpath))
    results = [forward(stage, session, event, PATH=path) for event in HOOKED]

    assert {(r.exit_code, r.stdout, r.stderr) for r in results} == {(0, "", "")}


def test_the_plugin_asks_where_we_are_once_and_again_after_a_move(stage):
    stage.mesh("uninstall")
    session = Client(stage, stage.project("api"))
    assert "the dialog api" in forward(stage, session, "SessionStart").briefing
    [link] = [path for path in (stage.root / "plugin data").rglob("mesh") if path.is_file()]
    written, inode = link.read_text(encoding="utf-8"), link.stat().st_ino

    forward(stage, session, "Stop")
    assert link.stat().st_ino == inode

    write(link, written.replace("/client\n", "/moved\n"))
    assert forward(stage, session, "Stop").exit_code == 0
    assert link.read_text(encoding="utf-8") == written


def test_the_rules_spare_reading_and_answering_their_prompt_and_nothing_else(claude, stage):
    stage.mesh("install", "--permissions")
    commands = ("mesh inbox", "mesh contract list --all", "mesh send api hello", "mesh pause")

    heard = client_says(claude, "-p", "hi", cwd=stage.project("api"), replies=map(bash, commands))

    assert "Nothing awaits api." in heard
    assert "No contracts." in heard
    assert "requires approval" in heard
    assert "Sent" in heard
    assert not stage.mesh("status", "--json").json["paused"]


def test_the_status_line_shows_under_the_prompt(claude, stage, web):
    stage.mesh("install", "--statusline")
    ask(web, due="3d")

    terminal = claude.terminal(stage.project("api"))

    assert wait_for(lambda: "mesh api · owes 1 (due in 3d)" in terminal.screen, "the status line")
