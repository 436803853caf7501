"""Settings as people really write them survive `mesh install` and `mesh uninstall`."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.agents import AGENTS, json_edits
from mesh.agents.agent import Extras
from mesh.demo.stage import write
from mesh.runtime import processes
from mesh.runtime.home import Home
from tests.stories import PASSING

CONFIG, HOOKS, GEMINI = ".codex/config.toml", ".codex/hooks.json", ".gemini/settings.json"
CLAUDE = ".claude/settings.json"
THEIR_HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./mine.sh"}]}]}}
LAYOUTS = {
    "dotted keys": (CONFIG, 'mcp_servers.docs.command = "docs"\nmodel = "mine"\n[tui]\na = 1\n'),
    "inline table": (CONFIG, 'model = "mine"\nmcp_servers = {docs = {command = "docs"}}\n'),
    "split table": (CONFIG, '[mcp_servers.a]\nb = "mine"\n# c\n[tui]\n[mcp_servers.d]\ne = 1\n'),
    "toml crlf": (CONFIG, 'model = "mine"\r\n\r\n[tui]\r\na = [\r\n  ["b"]\r\n]\r\n'),
    "hooks in toml": (CONFIG, '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "mine"\n'),
    "one line": (HOOKS, json.dumps(THEIR_HOOKS)),
    "tabs and crlf": (HOOKS, json.dumps(THEIR_HOOKS, indent="\t").replace("\n", "\r\n")),
    "odd values": (CLAUDE, '{\n    "a": "mine \\ud83d",\n    "b": 1.10\n}\n'),
    "last comment": (GEMINI, '{\n  "theme": "mine" // why\n}\n'),
    "comment in list": (GEMINI, '{"hooks": {"AfterTool": [\n  // mine\n  {"hooks": []}\n]}}\n'),
    "old sandbox key": (GEMINI, '{"sandbox": true, "theme": "mine"}'),
}
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from(["a", '//"}', "/*,"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


def agent_of(name):
    return AGENTS[Path(name).parent.name.removeprefix(".")]


def text_of(path):
    return path.read_bytes().decode()


def user_file(stage, name):
    return Path(stage.environ["HOME"], name)


@pytest.mark.parametrize(("name", "text"), LAYOUTS.values(), ids=LAYOUTS)
def test_uninstall_takes_out_exactly_ours_even_after_an_edit(scratch_home, name, text):
    path, agent, home = write(scratch_home / name, text), agent_of(name), Home.locate()
    agent.install(home, Extras(statusline=True, permissions=True))
    installed = text_of(path)
    assert "mesh" in installed
    assert installed.count("\r\n") == (installed.count("\n") if "\r" in text else 0)
    if name == CONFIG:
        assert tomllib.loads(installed).get("model") == tomllib.loads(text).get("model")

    write(path, installed.replace("mine", "changed"))
    agent.uninstall(home)

    assert text_of(path) == text.replace("mine", "changed")
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize(
    ("name", "text", "later"),
    [
        (CONFIG, 'model = "x"\n', "\n# About the screen\n[tui]\na = 1\n"),
        (CONFIG, 'model = "x"\n', "# To do\n"),
        (GEMINI, '{\n  "a": 1\n}\n', "// To do\n"),
    ],
)
def test_a_comment_that_is_written_after_the_install_stays(scratch_home, name, text, later):
    path, agent, home = write(scratch_home / name, text), agent_of(name), Home.locate()
    agent.install(home, Extras())

    write(path, text_of(path) + later)
    agent.uninstall(home)

    assert text_of(path) == text + later


def test_a_file_of_only_a_comment_is_filled_and_restored(scratch_home):
    path, home = write(scratch_home / GEMINI, "// Nothing yet"), Home.locate()

    AGENTS["gemini"].install(home, Extras())
    assert "BeforeTool" in json.loads(json_edits.without_comments(text_of(path)))["hooks"]
    AGENTS["gemini"].uninstall(home)

    assert text_of(path) == "// Nothing yet"


@given(OBJECTS, OBJECTS, st.sampled_from(["\n", " // a, b\n", " /* } */\n"]))
def test_any_edit_of_json_says_what_it_should(old, new, line_end):
    text = json.dumps(old, indent=1).replace("\n", line_end)

    assert json.loads(json_edits.without_comments(json_edits.edited(text, new))) == new


def test_the_users_own_server_called_mesh_stays_theirs(stage):
    own = '[mcp_servers.mesh]\ncommand = "meshlab"\nenv = {A = "1"}\ntool_timeout_sec = 5\n'
    path = write(user_file(stage, CONFIG), own)

    result = stage.mesh("install", "--agent", "codex", "--sandbox")

    assert "an MCP server of yours" in result.stderr
    assert "--sandbox adds nothing for Codex" in result.stderr
    assert text_of(path) == own
    stage.mesh("uninstall")
    assert text_of(path) == own


def test_installing_from_a_moved_home_keeps_every_hook_in_its_place(scratch_home):
    codex, path = AGENTS["codex"], scratch_home / HOOKS
    codex.install(Home(scratch_home / "old"), Extras())
    settings = json.loads(text_of(path))
    settings["hooks"]["Stop"] += THEIR_HOOKS["hooks"]["Stop"]
    write(path, json.dumps(settings))

    codex.install(Home(scratch_home / "Application Support"), Extras())

    assert json.loads(text_of(path))["hooks"]["Stop"][1:] == THEIR_HOOKS["hooks"]["Stop"]
    assert "/old" not in text_of(path) + text_of(scratch_home / CONFIG)


def test_trust_in_our_hooks_goes_even_if_codex_reaches_them_by_a_link(scratch_home):
    (scratch_home / "dotfiles").mkdir()
    (scratch_home / ".codex").symlink_to("dotfiles")
    path = write(scratch_home / CONFIG, 'model = "x"\n')
    AGENTS["codex"].install(Home.locate(), Extras())
    trust = f'\n[hooks.state."{scratch_home / HOOKS}:pre_tool_use:0:0"]\ntrusted_hash = "1"\n'
    write(path, text_of(path) + trust)

    AGENTS["codex"].uninstall(Home.locate())

    assert text_of(path) == 'model = "x"\n'


def test_a_file_that_was_broken_since_is_named_and_holds_up_no_other_agent(stage):
    stage.mesh("install", "--agent", "codex", "--agent", "gemini")
    path = user_file(stage, HOOKS)
    sound = text_of(path)
    write(path, sound + ",")

    findings = stage.mesh("doctor", "--json").json["findings"]
    result = stage.mesh("uninstall", "--purge")

    assert any(one["check"] == "codex" and "isn't JSON" in one["message"] for one in findings)
    assert any((one["check"], one["status"]) == ("gemini", "ok") for one in findings)
    assert (result.exit_code, str(path) in result.stderr) == (2, True)
    assert (user_file(stage, GEMINI).exists(), stage.home.config.exists()) == (False, True)
    write(path, sound)
    assert stage.mesh("uninstall").exit_code == 0
    assert os.listdir(path.parent) == []


def test_init_sets_up_the_rest_when_one_agents_settings_are_broken(stage):
    write(user_file(stage, CONFIG), "model = \n")
    user_file(stage, GEMINI).parent.mkdir()

    result = stage.mesh("init", "--yes", cwd=stage.project("shop", {"test_it.py": PASSING}))

    assert (result.exit_code, "Codex wasn't set up" in result.stderr) == (2, True)
    assert ("1 passed" in result.stdout, user_file(stage, GEMINI).exists()) == (True, True)
    assert stage.mesh("uninstall").exit_code == 0


def test_uninstall_finds_our_server_when_the_hooks_were_deleted_by_hand(stage):
    stage.mesh("install", "--agent", "codex")
    user_file(stage, HOOKS).unlink()

    stage.mesh("uninstall")

    assert not user_file(stage, CONFIG).exists()


def test_uninstalling_one_agent_leaves_the_sessions_of_the_others_their_sidecars(stage, api):
    stage.mesh("install", "--agent", "codex")

    assert "Claude Code stay" in stage.mesh("uninstall", "--agent", "codex").stdout
    assert len(processes.running(stage.home, "sidecar")) == 1


def test_doctor_leaves_nothing_in_a_clients_folder_when_it_asks_for_the_version(stage):
    stage.mesh("install", "--agent", "gemini")
    script = '#!/bin/sh\ntouch "$GEMINI_CLI_HOME/.gemini/projects.tmp"\necho 9.0.0\n'
    write(stage.root / "bin/gemini", script).chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}{os.pathsep}{stage.environ['PATH']}"

    assert "Gemini CLI 9.0.0" in stage.mesh("doctor").stdout
    assert os.listdir(user_file(stage, GEMINI).parent) == ["settings.json"]
