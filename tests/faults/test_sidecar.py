import json
import os
import shlex
import shutil
import signal
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import mesh
from mesh.agents.claude import installer
from mesh.agents.claude.payloads import HOOKED
from mesh.demo.stage import Client, Stage, wait_for, write
from mesh.runtime import processes
from mesh.sidecar.__main__ import _HEARTBEAT_SECONDS
from tests.environments import copied_installation
from tests.stories import ask, configure, opening, sidecars


def sidecar_processes(client):
    """Ask the system, not our register."""
    wanted = ["mesh.sidecar", str(client.process.pid)]
    return [p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [])[-2:] == wanted]


def test_twenty_racing_starts_leave_one_sidecar_which_leaves_with_its_client(stage):
    client = Client(stage, stage.project("api"))

    with ThreadPoolExecutor(20) as pool:
        results = list(pool.map(lambda _: client.hook("SessionStart", source="startup"), range(20)))

    assert {result.exit_code for result in results} == {0}
    wait_for(lambda: sidecars(client), "the sidecar")
    assert len(sidecar_processes(client)) == 1
    assert len(stage.mesh("status", "--json").json["dialogs"]) == 1
    client.kill()
    wait_for(lambda: not sidecar_processes(client), "the sidecar to leave")
    assert list(stage.home.run.glob(f"*-{client.process.pid}*")) == []


def test_one_sidecar_is_left_when_its_socket_is_deleted_and_another_starts(stage, api):
    (old,) = sidecars(api)
    os.kill(old.pid, signal.SIGSTOP)
    shutil.rmtree(stage.home.run)
    api.prompt()
    wait_for(lambda: sidecars(api), "a new sidecar")

    os.kill(old.pid, signal.SIGCONT)

    wait_for(lambda: not processes.is_alive(old.pid, old.started), "the old sidecar to leave")
    assert len(sidecar_processes(api)) == 1


def test_deny_rules_hold_when_the_sidecar_fails_on_an_event(stage, logged_failures, api):
    rules = write(api.checkout / "RULES.md", "<!-- deny_commands: [npm publish] -->\nNever.")
    assert stage.mesh("layers", "pin", str(rules), cwd=api.checkout).exit_code == 0
    stage.home.journal.rename(stage.root / "elsewhere")
    stage.home.journal.touch()

    denied, allowed = (
        api.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
        for command in ("npm publish", "npm test")
    )

    assert denied.json["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert (allowed.exit_code, allowed.stdout) == (0, "")


def test_the_hook_client_imports_next_to_nothing_and_a_good_day_logs_nothing(stage, api):
    def imported(*argv):
        event = json.dumps({"hook_event_name": "Stop", "session_id": api.session})
        result = stage.run([sys.executable, "-X", "importtime", *argv], stage.root, environ, event)
        return {line.split()[-1] for line in result.stderr.splitlines()}

    command, environ = api.hook_command("Stop")
    command = shlex.split(command[-1])
    api.prompt()
    api.bash("true")

    extra = imported(*command[command.index("-I") :]) - imported("-I", "-S", "-c", "import os")
    assert extra <= {"_socket", "mesh_hook", "time"}
    assert "_socket" in extra
    assert list(stage.home.logs.glob("*.log")) == []


def test_a_hook_given_garbage_exits_0_and_prints_nothing(api):
    garbage = ["", "not json", "[]", "{", "{}", '{"hook_event_name": []}', "{" + '"a":{' * 10**5]
    results = {api.send("UserPromptSubmit", payload) for payload in garbage}
    odd = dict.fromkeys(("prompt", "tool_name", "tool_input", "tool_response", "cwd"), (1, None))
    results |= {api.hook(event, **odd) for event in set(HOOKED) - {"SessionStart", "CwdChanged"}}

    assert {(result.exit_code, result.stdout, result.stderr) for result in results} == {(0, "", "")}


def test_a_huge_prompt_is_cut_and_not_refused(web, api):
    asked = ask(web)

    assert asked in api.prompt("pasted log line\n" * 10**6)


def test_a_long_home_breaks_no_socket(tmp_path):
    stage = Stage(tmp_path / ("long" * 40))
    configure(stage)
    installer.install(stage.home)
    try:
        web, api = (stage.start(stage.project(name)) for name in ("web", "api"))
        assert ask(web) in api.prompt()
        assert len(sidecars(api)) == 1
        assert list(stage.home.logs.iterdir()) == []
    finally:
        stage.close()


def test_a_reused_pid_is_neither_a_live_session_nor_ours_to_end(stage, api):
    (sidecar,) = sidecars(api)
    entry = json.loads((stage.home.run / f"process-{sidecar.pid}.json").read_bytes())
    session = json.loads((stage.home.run / f"session-{api.process.pid}.json").read_bytes())
    api.kill()
    wait_for(lambda: not sidecars(api), "the sidecar to leave")
    stranger = Client(stage, api.checkout).process
    for name, old in (("process", entry), ("session", session)):
        write(
            stage.home.run / f"{name}-{stranger.pid}.json", json.dumps(old | {"pid": stranger.pid})
        )

    assert stage.mesh("status", "--json").json["dialogs"][0]["state"] == "closed"
    stage.mesh("stop")
    assert stranger.poll() is None


def test_running_sidecars_take_up_an_upgrade_and_leave_with_the_installation(
    stage, logged_failures
):
    python, version = copied_installation(stage)
    stage.run([python, "-I", "-m", "mesh", "install"], stage.root)
    web, api = (stage.start(stage.project(name)) for name in ("web", "api"))
    write(web.memory / "before.md", opening("cnt_before"))

    source = version.read_text(encoding="utf-8")
    version.unlink()
    # As in pip's upgrade, there is no package for longer than a heartbeat.
    time.sleep(_HEARTBEAT_SECONDS + 0.2)
    write(version, source.replace(mesh.__version__, "99.0"))

    wait_for(lambda: [p.version for p in sidecars(web) + sidecars(api)] == ["99.0"] * 2, "upgrade")
    write(web.memory / "after.md", opening("cnt_after"))
    assert "cnt_before" in api.hear("cnt_after")
    shutil.rmtree(Path(python).parent.parent)
    wait_for(lambda: not sidecar_processes(web) + sidecar_processes(api), "the sidecars to leave")
    assert api.prompt() == ""


def test_daemons_hold_no_key_and_open_no_port(stage):
    names = ("ANTHROPIC_API_KEY", "DEPLOY_TOKEN", "AI_AGENT", "MESH_DIALOG")
    api = stage.start(stage.project("api"), **dict.fromkeys(names, "dummy"))

    (sidecar,) = sidecar_processes(api)

    assert "dummy" not in sidecar.environ().values()
    assert sidecar.net_connections("inet") == []


@pytest.mark.parametrize("exists", [False, True])
def test_state_and_sockets_are_closed_to_other_users_whatever_the_umask(stage, exists):
    shutil.rmtree(stage.home.root)
    umask = os.umask(0)
    try:
        configure(stage) if exists else None
        stage.environ["HF_HUB_OFFLINE"] = "1"
        stage.start(stage.project("api"))
    finally:
        os.umask(umask)

    sockets = [path for path in stage.home.root.rglob("*") if path.is_socket()]
    private = [stage.home.root, stage.home.run, *stage.home.journal.iterdir(), *sockets]
    assert sockets
    assert [path for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    # An address that begins with NUL has no file, and so no mode.
    own = (psutil.Process(process.pid) for process in processes.running(stage.home, "sidecar"))
    assert not any(c.laddr.startswith("@") for p in own for c in p.net_connections("unix"))
