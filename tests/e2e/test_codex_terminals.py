"""Several terminals of the real Codex, which share one daemon."""

import json
import threading

from mesh.agents.codex.terminals import wake_command
from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from mesh.workspace import Workspace
from tests.e2e.codex import submit
from tests.e2e.model import call, say
from tests.stories import ask


def session_in(stage, name):
    dialogs = {dialog.id: dialog.name for dialog in Workspace(stage.home).dialogs}
    return next((one for one in live_sessions(stage.home) if dialogs[one.dialog] == name), None)


def idle_session(stage, name, after=0.0):
    def find():
        session = session_in(stage, name)
        return session if session and session.stopped_at > after else None

    return wait_for(find, f"a turn of {name} to end")


def after_a_turn(stage, codex, name, replies=()):
    terminal = codex.terminal(stage.project(name), [say("Ready"), *replies])
    submit(terminal, "wait for requests")
    idle_session(stage, name)
    return terminal


def test_each_checkout_is_its_own_dialog_and_one_that_quit_is_not_woken(stage, codex, web):
    def slowly(_):
        has_quit.wait(60)
        return say("Finished")

    has_quit = threading.Event()
    answer = call("mcp__mesh__send", to="web", text="The guide is updated")
    docs = after_a_turn(stage, codex, "docs", [answer])
    api = after_a_turn(stage, codex, "api", [slowly])
    before = session_in(stage, "api")
    assert before.pid == session_in(stage, "docs").pid

    submit(api, "go on")
    api.wait_to_hear("go on")
    submit(api, "/quit")
    wait_for(lambda: not processes.is_alive(*before.terminals[0]), "its terminal to close")
    has_quit.set()
    idle_session(stage, "api", before.stopped_at)
    assert wake_command(stage.home, session_in(stage, "api")) is None

    ask(web, "api")
    docs.wait_to_hear(ask(web, "docs"))
    assert "from docs" in web.hear("The guide is updated")
    assert len(api.model.requests) == 2


def test_uninstall_leaves_the_persons_own_hooks_trusted(stage, codex):
    """Codex keeps trust by a hook's position, and taking ours out moves the ones behind it."""
    file = codex.folder / "hooks.json"
    hooks = json.loads(file.read_text())
    hooks["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "touch ../ran"}]})
    write(file, json.dumps(hooks))
    terminal = codex.terminal(stage.project("api"))

    assert stage.mesh("uninstall").exit_code == 0

    codex.run_to_end(terminal.cwd, [], ["exec", "hello"])
    assert (stage.root / "ran").exists()
    assert (codex.folder / "config.toml").read_text().count("trusted_hash") == 1
