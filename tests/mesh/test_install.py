"""`mesh install` edits the user's file with care, and `mesh uninstall` undoes exactly that."""

import copy
import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from mesh import client
from mesh.agents import AGENTS
from mesh.agents.claude.extras import RULES
from mesh.agents.claude.hook_entries import HOOKS
from mesh.agents.claude.payloads import HOOKED
from mesh.demo.stage import Client, Stage, wait_for, write
from mesh.runtime import processes
from tests.environments import SOURCE
from tests.stories import configure

OWN_HOOK = {"type": "command", "command": "my-linter"}
OWN = {
    "model": "한국어",
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [OWN_HOOK]}], "Stop": []},
    "permissions": {"allow": ["Bash(ls *)", "Bash(mesh inbox *)"], "deny": []},
}
EVERYTHING = ("install", "--statusline", "--permissions")


@pytest.fixture
def fresh(tmp_path):
    stage = Stage(tmp_path)
    configure(stage)
    yield stage
    stage.close()


@pytest.fixture
def path(fresh):
    return fresh.claude / "settings.json"


def read(path):
    return json.loads(path.read_bytes())


def move_installation(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(str(old), str(new)), encoding="utf-8")


def python_without_us(stage):
    stage.run([sys.executable, "-m", "venv", "--without-pip", "other"], stage.root)
    return stage.root / "other" / "bin" / "python"


def at_a_terminal(stage, typed, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    command = processes.command("mesh", *arguments)
    subprocess.run(
        command, stdin=terminal, stdout=terminal, env=stage.environ, cwd=stage.root, check=True
    )
    shown = os.read(keyboard, 65536).decode()
    os.close(terminal), os.close(keyboard)
    return shown


def test_install_merges_backs_up_and_is_idempotent(fresh, path):
    original = write(path, json.dumps(OWN)).read_bytes()

    assert fresh.mesh("install", "--json").json == {"settings": str(path), "changed": True}

    merged, installed = read(path), path.read_bytes()
    assert merged | {"hooks": OWN["hooks"]} == OWN
    assert merged["hooks"]["PreToolUse"][0] == OWN["hooks"]["PreToolUse"][0]
    assert set(merged["hooks"]) == set(HOOKED)
    assert fresh.mesh("install", "--json").json["changed"] is False
    assert path.read_bytes() == installed
    fresh.mesh(*EVERYTHING)
    assert path.with_name("settings.json.before-mesh").read_bytes() == original


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(OWN, indent="\t").replace("\n", "\r\n"),
        '\ufeff{"hooks": {}, "permissions": {"allow": []}}',
        "",
    ],
    ids=["own entries", "empty containers", "empty file"],
)
def test_uninstall_gives_back_the_same_bytes(fresh, path, text):
    write(path, text)
    assert fresh.mesh(*EVERYTHING).exit_code == 0

    assert fresh.mesh("uninstall", "--json").json["changed"] is True

    assert path.read_bytes() == text.encode()
    assert os.listdir(path.parent) == ["settings.json"]


def test_a_file_that_we_created_is_removed_again(fresh, path):
    fresh.mesh("install")
    fresh.mesh(*EVERYTHING)

    fresh.mesh("uninstall")

    assert not path.exists()
    assert fresh.mesh("uninstall", "--json").json["changed"] is False


def test_uninstall_keeps_later_edits_and_a_rule_that_the_user_had_first(fresh, path):
    write(path, json.dumps(OWN))
    fresh.mesh(*EVERYTHING)
    edited = read(path) | {"theme": "dark"}
    assert sorted(edited["permissions"]["allow"]) == sorted(["Bash(ls *)", *RULES])
    edited["hooks"]["Stop"][-1]["hooks"].append(OWN_HOOK)
    write(path, json.dumps(edited))

    fresh.mesh("uninstall")

    hooks = OWN["hooks"] | {"Stop": [{"hooks": [OWN_HOOK]}]}
    assert read(path) == OWN | {"theme": "dark", "hooks": hooks}


def test_a_symlinked_file_stays_a_symlink_and_keeps_its_mode(fresh, path):
    target = write(fresh.root / "dotfiles" / "claude.json", "{}\n")
    target.chmod(0o644)
    path.parent.mkdir()
    path.symlink_to(target)

    fresh.mesh("install")
    assert "hooks" in read(target)
    fresh.mesh("uninstall")

    assert path.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"{}\n", 0o644)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"model": "x",\n}', "isn't JSON"),
        (b"[]", "the file has the wrong shape"),
        (b'{"hooks": {"Stop": {}}}', "`hooks` has the wrong shape"),
        (b'{"permissions": {"allow": "all"}}', "`permissions` has the wrong shape"),
        ("{}".encode("utf-16"), "isn't UTF-8"),
    ],
)
def test_a_file_that_does_not_parse_is_refused_and_left_alone(fresh, path, content, cause):
    write(path, "").write_bytes(content)

    result = fresh.mesh("install")

    assert result.exit_code == 2
    assert cause in result.stderr
    assert path.read_bytes() == content


def test_the_users_own_status_line_is_never_replaced_or_removed(fresh, path):
    own = {"statusLine": {"type": "command", "command": "echo mine; mesh statusline"}}
    write(path, json.dumps(own))

    assert "left alone" in fresh.mesh("install", "--statusline").stderr
    assert read(path)["statusLine"] == own["statusLine"]
    fresh.mesh("uninstall")
    assert read(path) == own


def test_a_terminal_is_asked_and_a_pipe_gets_only_the_hooks(fresh, path):
    assert "--statusline" in fresh.mesh("install").stdout
    assert list(read(path)) == ["hooks"]
    fresh.mesh("uninstall")

    shown = at_a_terminal(fresh, "y\n\n", "install")

    assert "status line?" in shown
    assert list(read(path)) == ["hooks", "statusLine"]


def test_an_agent_can_neither_grant_itself_rules_nor_lift_them(stage, api):
    for command in (("install", "--permissions"), ("uninstall",), ("uninstall", "--purge")):
        assert "only the person" in api.mesh(*command).stderr
    assert list(read(stage.claude / "settings.json")) == ["hooks"]


def test_uninstall_stops_our_processes_and_purge_spares_what_is_not_ours(stage, web, api):
    web.mesh("send", "api", "hello")
    foreign, ours = write(stage.home.root / "mine.txt", ""), processes.running(stage.home)

    stage.mesh("uninstall")
    assert len(ours) == 2
    assert not any(processes.is_alive(process.pid, process.started) for process in ours)
    assert stage.home.journal.exists()

    assert "mine.txt" in stage.mesh("uninstall", "--purge").stdout
    assert list(stage.home.root.iterdir()) == [foreign]
    assert len(list(web.memory.glob("outbound_*.md"))) == 1


def test_hooks_keep_working_when_an_upgrade_moves_the_package(stage):
    path = stage.claude / "settings.json"
    move_installation(path, Path(client.__file__).parent, stage.root / "python3.0" / "client")

    assert "the dialog api" in stage.start(stage.project("api")).opening.briefing


def test_installing_again_mends_the_hooks_of_a_moved_installation(stage):
    path = stage.claude / "settings.json"
    working = read(path)
    move_installation(path, sys.executable, stage.root / "old" / "python")

    assert "Updated the hooks" in stage.mesh("install").stdout
    assert read(path) == working


def test_every_hook_of_a_deleted_installation_exits_0_in_silence(stage):
    path, python = stage.claude / "settings.json", python_without_us(stage)
    move_installation(path, sys.executable, python)
    move_installation(path, Path(client.__file__).parent, stage.root / "gone")
    session = Client(stage, stage.project("api"))

    def outcomes():
        return {(r.exit_code, r.stdout, r.stderr) for r in map(session.hook, HOOKED)}

    assert outcomes() == {(0, "", "")}
    shutil.rmtree(python.parent.parent)
    assert outcomes() == {(0, "", "")}


def test_a_projects_own_modules_are_never_imported(stage):
    bomb = "raise SystemExit('the project was imported')\n"
    names = ("mesh/__init__.py", "verify.py", "mesh_hook.py", "site.py")
    api = stage.start(stage.project("api", dict.fromkeys(names, bomb)))

    assert "the dialog api" in api.opening.briefing
    for command in (Path(sysconfig.get_path("scripts"), "mesh"), stage.home.bin / "mesh"):
        assert stage.run([str(command), "claims"], api.checkout).stdout == "No claims.\n"


def as_first_released(settings):
    """Return the settings with each hook as a bare shell and its ``args``."""
    settings = copy.deepcopy(settings)
    for hooks in HOOKS.installed(settings).values():
        argv = shlex.split(hooks[0]["command"].partition("; exec ")[2])
        arguments = ["-c", '[ -x "$0" ] || exit 0; exec "$0" "$@"', *argv]
        hooks[0].update(command="/bin/sh", args=arguments)
    return settings


def test_no_hooks_command_runs_what_a_prompt_quotes(fresh):
    fresh.mesh("install", *(f"--agent={name}" for name in AGENTS))
    files = [agent.settings_path(fresh.home) for agent in AGENTS.values()]
    project, plugin = fresh.project("api"), SOURCE / "plugin"
    event = json.dumps({"prompt": "Why does `touch ran` make an empty file?"})
    environ = {"CLAUDE_PLUGIN_ROOT": str(plugin), "MESH_OFF": "1"}

    for file in (*files, plugin / "hooks/hooks.json"):
        for [group] in read(file)["hooks"].values():
            [hook] = group["hooks"]
            result = fresh.run(["sh", "-c", hook["command"]], project, environ, event)
            assert ("args" in hook, result.exit_code, result.stderr) == (False, 0, "")

    assert not (project / "ran").exists()


@pytest.mark.parametrize("chance", ["a command", "a hook"])
def test_hooks_that_need_their_args_are_repaired_at_the_first_chance(fresh, path, chance):
    original = write(path, json.dumps(OWN)).read_bytes()
    fresh.mesh("install")
    safe = read(path)
    safe["hooks"]["Stop"][-1]["hooks"][0]["timeout"] = 20
    write(path, json.dumps(as_first_released(safe)))

    if chance == "a hook":
        fresh.start(fresh.project("api"))
    else:
        fresh.mesh("status")

    assert wait_for(lambda: read(path) == safe, "the repair")
    fresh.mesh("uninstall")
    assert path.read_bytes() == original


def test_doctor_finds_unsafe_hooks_that_were_copied_into_a_project(stage):
    copied = json.dumps(as_first_released(read(stage.claude / "settings.json")))
    project = stage.project("api", {".claude/settings.json": copied})

    assert "runs each event as a script" in stage.mesh("doctor", cwd=project).stdout
    assert stage.git(project, "status", "--porcelain") == ""
