"""Codex and Gemini CLI, as far as a stand-in can show; and subagents and teams."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from mesh.agents.claude import checks, settings_file
from mesh.demo.stage import Client, wait_for, write
from mesh.runtime import processes
from tests.stories import PASSING, PYTEST, ask, bell, configure, trust

RULES = "---\ndeny:\n  commands: [npm publish]\n  paths: [config/prod.yml]\n---\nNo releases.\n"
THEIR_HOOK = {"hooks": [{"type": "command", "command": "./lint.sh"}]}
SAVED = {
    "codex": {
        ".codex/hooks.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}, indent=4),
        ".codex/config.toml": 'model = "x"  # mine\n\n[mcp_servers.docs]\ncommand = "docs"\n',
    },
    "gemini": {
        ".gemini/settings.json": (
            '\ufeff{\r\n  // mine\r\n  "ui": {"theme": "a//b"}, /* } */\r\n'
            f'  "hooks": {{"AfterTool": [{json.dumps(THEIR_HOOK)}]}} // last\r\n}}'
        ),
    },
}


class StandIn:
    """Fires the installed hooks from this process, which all such sessions therefore share."""

    def __init__(self, stage, agent, checkout):
        self.stage, self.agent, self.checkout = stage, agent, checkout
        self.session = str(uuid.uuid4())
        stage.mesh("install", "--agent", agent)
        self.opening = self.hook("SessionStart", source="startup")

    def hook(self, event, **fields):
        file = ".codex/hooks.json" if self.agent == "codex" else ".gemini/settings.json"
        settings = json.loads((home_of(self.stage) / file).read_text())
        line = settings["hooks"][event][-1]["hooks"][0]["command"]
        common = {"session_id": self.session, "cwd": str(self.checkout), "hook_event_name": event}
        return self.stage.run(["sh", "-c", line], self.checkout, {}, json.dumps(common | fields))


def home_of(stage):
    return Path(stage.environ["HOME"])


def texts(stage, agent):
    return {name: (home_of(stage) / name).read_bytes().decode() for name in SAVED[agent]}


@pytest.mark.parametrize("agent", SAVED)
def test_install_keeps_what_is_there_and_uninstall_restores_it(stage, agent):
    for name, text in SAVED[agent].items():
        write(home_of(stage) / name, text)

    assert stage.mesh("install", "--agent", agent, "--json").json["changed"]
    assert not stage.mesh("install", "--agent", agent, "--json").json["changed"]
    installed = "".join(texts(stage, agent).values())
    assert all(words in installed for words in ("mine", "./lint.sh", "dialog-mesh-hook", '"mcp"'))
    findings = stage.mesh("doctor", "--json").json["findings"]
    assert sum("was fired, and answered" in one["message"] for one in findings) == 2

    assert stage.mesh("uninstall", "--agent", agent).exit_code == 0
    assert texts(stage, agent) == SAVED[agent]
    assert "import mesh_hook" in (stage.claude / "settings.json").read_text()


@pytest.mark.parametrize("agent", SAVED)
def test_uninstall_keeps_later_edits_and_leaves_no_file_of_its_own(stage, agent):
    stage.mesh("install", "--agent", agent, "--permissions")
    stage.mesh("uninstall")
    assert [path for path in home_of(stage).glob(f".{agent}/**/*") if path.is_file()] == []

    for name, text in SAVED[agent].items():
        write(home_of(stage) / name, text)
    stage.mesh("install", "--agent", agent)
    for name, text in texts(stage, agent).items():
        write(home_of(stage) / name, text.replace('"x"', '"y"').replace("a//b", "dark"))
    stage.mesh("uninstall")

    left = "".join(texts(stage, agent).values())
    assert ("mine" in left, "./lint.sh" in left, "mesh" in left) == (True, True, False)
    assert '"y"' in left or "dark" in left
    assert stage.mesh("install", "--agent", agent).exit_code == 0


def test_a_broken_config_is_left_alone(stage):
    write(home_of(stage) / ".codex/config.toml", "model = \n")

    result = stage.mesh("install", "--agent", "codex")

    assert (result.exit_code, "isn't TOML" in result.stderr) == (2, True)
    assert os.listdir(home_of(stage) / ".codex") == ["config.toml"]


def test_codex_sessions_in_one_process_stay_apart_and_end_one_by_one(stage, web):
    api, docs = (StandIn(stage, "codex", stage.project(name)) for name in ("api", "docs"))
    asked = ask(web)

    assert asked not in docs.hook("UserPromptSubmit", prompt="hi").briefing
    assert asked in api.hook("UserPromptSubmit", prompt="hi").briefing
    assert "watchPaths" not in api.opening.stdout
    inbox = stage.run(["mesh", "inbox", "--json"], stage.root, {"CODEX_SESSION_ID": docs.session})
    assert inbox.json["dialog"] == "docs"

    api.hook("SessionEnd", reason="other")
    wait_for(lambda: len(processes.running(stage.home, "sidecar")) == 2, "its sidecar to leave")
    dialogs = stage.mesh("status", "--json").json["dialogs"]
    states = {one["name"]: (one["agent"], one["sessions"]) for one in dialogs}
    assert states == {"api": ("codex", 0), "docs": ("codex", 1), "web": ("claude", 1)}


@pytest.mark.parametrize("variable", ["CODEX_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI"])
def test_their_agents_are_not_the_person(stage, variable):
    assert stage.run(["mesh", "trust"], stage.project("api"), {variable: "1"}).exit_code == 2


def test_gemini_hears_at_its_stop_and_status_says_that_it_cannot_be_woken(stage, web):
    api = StandIn(stage, "gemini", stage.project("api"))
    web.mesh("send", "api", "The column is renamed")

    stop = api.hook("AfterAgent", prompt_response="Done.", stop_hook_active=False).json

    assert (stop["decision"], "The column is renamed" in stop["reason"]) == ("block", True)
    assert "can't be woken" in stage.mesh("status").stdout


def test_a_warning_before_a_gemini_tool_comes_after_it(stage):
    api = StandIn(stage, "gemini", stage.project("api"))
    push = {"command": "git push --force origin main"}
    call = {"tool_name": "run_shell_command", "tool_input": push}

    assert api.hook("BeforeTool", **call).briefing == ""
    assert "Drift alert" in api.hook("AfterTool", **call, tool_response={}).briefing


def test_geminis_memory_belongs_to_its_project(stage):
    project, folder = stage.project("api"), home_of(stage) / ".gemini"
    write(folder / "projects.json", json.dumps({"projects": {str(project): "slug"}}))
    write(folder / "tmp/slug/memory/state.md", f"3 tests pass: `{PYTEST}`\n")
    StandIn(stage, "gemini", project)

    (claim,) = stage.mesh("claims", "--json", cwd=project).json["claims"]

    assert claim["checkout"] == str(project)


@pytest.mark.parametrize("agent", SAVED)
def test_deny_rules_hold_with_no_sidecar(stage, agent):
    from mesh.client.mesh_tools import denial

    api = stage.project("api", {"RULES.md": RULES})
    stage.mesh("layers", "pin", "RULES.md", cwd=api)
    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: config/prod.yml\n*** End Patch"
    calls = {
        "codex": {"tool_name": "apply_patch", "tool_input": {"command": patch}},
        "gemini": {"tool_name": "replace", "tool_input": {"file_path": "config/prod.yml"}},
    }
    payload = json.dumps(calls[agent] | {"cwd": str(api)}).encode()

    assert b'"deny"' in denial(str(stage.home.root), payload, {}, agent)


def test_a_subagent_gets_the_rules_and_is_bound_in_its_own_worktree(stage):
    project = stage.project("api", {"RULES.md": RULES})
    stage.mesh("layers", "pin", "RULES.md", cwd=project)
    api = stage.start(project)
    stage.git(project, "worktree", "add", "-q", ".claude/worktrees/agent-1")
    worktree = project / ".claude/worktrees/agent-1"
    own = {"agent_id": "a1", "cwd": str(worktree)}

    assert "No releases." in api.hook("SubagentStart", agent_type="general", **own).briefing
    for name in ("config/prod.yml", "RULES.md"):
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(worktree / name)}}
        assert '"deny"' in api.hook("PreToolUse", **edit, **own).stdout


def test_mail_for_a_team_wakes_only_its_lead(stage, web, api):
    teammate = Client(stage, api.checkout)
    teammate.kill()
    argv = [sys.executable, "-c", "input()", "--team-name", "shop"]
    teammate.process = subprocess.Popen(argv, stdin=subprocess.PIPE)
    teammate.environ["CLAUDE_PID"] = str(teammate.process.pid)
    teammate.opening = teammate.hook("SessionStart", source="startup")

    web.mesh("send", "api", "Hello")

    wakes = [one.hook("FileChanged", file_path=str(bell(one))).exit_code for one in (teammate, api)]
    assert wakes == [0, 2]


@pytest.mark.parametrize("tag", ["cross-session-message", "teammate-message"])
def test_another_agents_message_is_not_the_persons_prompt(tag):
    from mesh.agents import DEFAULT

    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "1"}

    assert not DEFAULT.read_event(payload | {"prompt": f'<{tag} from="a">yes'}, {}).is_typed


def test_a_monitors_command_is_watched_like_any_other(api):
    call = {"tool_name": "Monitor", "tool_input": {"command": "git push --force origin main"}}

    assert "Drift alert" in api.hook("PreToolUse", **call).briefing


def test_doctor_names_a_policy_that_allows_only_managed_hooks(stage, monkeypatch):
    write(stage.root / "etc/managed-settings.d/10.json", '{"allowManagedHooksOnly": true}')
    monkeypatch.setattr(settings_file, "MANAGED_FOLDER", str(stage.root / "etc"))

    finding = next(checks.examine(stage.home))

    assert (finding.status, "allowManagedHooksOnly" in finding.message) == ("problem", True)


def test_doctor_sees_a_hook_that_does_not_answer(stage):
    stage.mesh("install", "--agent", "gemini")
    write(stage.home.root / "dialog-mesh-hook", "#!/bin/sh\n")

    result = stage.mesh("doctor")

    assert (result.exit_code, "a hook of Gemini CLI's failed" in result.stdout) == (1, True)


def test_worktrees_of_a_bare_repository_use_the_clients_memory_folder(stage):
    origin = stage.project("origin")
    stage.git(stage.root, "clone", "-q", "--bare", str(origin), "proj/.bare")
    stage.git(stage.root / "proj/.bare", "worktree", "add", "-q", "../main")

    sent = stage.mesh("handoff", "Half done", "--json", cwd=stage.root / "proj/main").json

    assert Path(sent["handoff"]["file"]).parent.parent.name.endswith("-proj--bare")


def test_on_macos_a_clock_step_does_not_change_when_a_process_started(monkeypatch):
    """Simulated: there, psutil adds the step to what its public method returns."""
    monkeypatch.setattr(sys, "platform", "darwin")
    started, public = processes.start_time(os.getpid()), psutil.Process.create_time

    monkeypatch.setattr(psutil.Process, "create_time", lambda self: public(self) + 3600)

    assert processes.is_alive(os.getpid(), started)


def test_a_command_in_another_pid_namespace_erases_no_sidecar(stage, web, api):
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap isn't installed")
    walls = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]

    result = stage.run([*walls, "mesh", "send", "web", "Hello"], api.checkout, api.environ)

    assert (result.exit_code, len(processes.running(stage.home, "sidecar"))) == (0, 2)
    web.hear("Hello")


def test_with_no_sandbox_of_ours_a_sandboxed_agents_check_waits_for_consent(stage):
    files = {".claude/settings.json": '{"sandbox": {"enabled": true}}', "test_it.py": PASSING}
    write(stage.root / "bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}{os.pathsep}{stage.environ['PATH']}"
    api = stage.start(stage.project("api", files))
    trust(api)

    refused = api.mesh("check", "--", PYTEST)
    assert (refused.exit_code, "no sandbox" in refused.stdout) == (3, True)
    configure(stage, 'verify.sandbox = "off"')
    assert "a sandboxed agent's code" in api.mesh("check", "--", PYTEST).stdout

    configure(stage)
    stage.mesh("trust", "--allow", PYTEST, cwd=api.checkout)
    assert api.mesh("check", "--", PYTEST).exit_code == 0


def test_a_session_whose_start_was_missed_catches_up(stage, api):
    api.mesh("handoff", "Refunds are next")
    late = Client(stage, api.checkout)

    briefing = late.prompt()

    assert ("This session is the dialog api" in briefing, "Refunds" in briefing) == (True, True)
    assert late.prompt() == ""
