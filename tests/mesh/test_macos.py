"""What differs on macOS, as far as Linux can simulate it."""

import os
import pty
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from mesh.agents.codex.terminals import inspect
from mesh.demo.stage import Stage, wait_for, write
from mesh.events import Origin
from mesh.runtime import processes, sockets
from mesh.runtime.sessions import Session
from tests.mesh.test_agents import StandIn
from tests.stories import configure

LONG_HOME = "Users/a-rather-long-name/Library/Application Support"


def test_a_home_with_a_space_and_a_long_name_works_for_every_agent(tmp_path):
    stage = Stage(tmp_path / LONG_HOME)
    configure(stage)
    try:
        stage.mesh("install")
        web = stage.start(stage.project("web"))
        codex = StandIn(stage, "codex", stage.project("api"))
        web.mesh("send", "api", "Hello")
        gemini = StandIn(stage, "gemini", stage.project("docs"))

        assert "Hello" in codex.hook("UserPromptSubmit", prompt="hi").briefing
        assert "the dialog docs" in gemini.opening.briefing
        assert "sidecars listening: 3" in stage.mesh("doctor").stdout
    finally:
        stage.close()


def test_calling_a_socket_with_a_long_path_moves_no_other_thread(tmp_path):
    """The MCP server and the board find their project by their folder, while other threads poke."""
    path = tmp_path / LONG_HOME / LONG_HOME / "sidecar.sock"
    path.parent.mkdir(parents=True)
    before = Path.cwd()

    def poke(_):
        sockets.poke(path)
        return Path.cwd()

    with sockets.listen(path) as server, ThreadPoolExecutor(8) as threads:
        assert set(threads.map(poke, range(2000))) == {before}
        server.settimeout(0)
        server.accept()[0].close()


@pytest.fixture
def start(tmp_path):
    """Start a stand-in for Codex in a new terminal."""
    program, started = tmp_path / "codex", []
    program.symlink_to(shutil.which("sh"))

    def start(folder, *arguments):
        keyboard, terminal = pty.openpty()
        # The first terminal that the leader of a session opens becomes its own.
        line = f'exec "$0" "$@" <{os.ttyname(terminal)}'
        argv = ["sh", "-c", line, program, *arguments]
        started.append((subprocess.Popen(argv, cwd=folder, start_new_session=True), keyboard))
        wait_for(lambda: psutil.Process(started[-1][0].pid).name() == "codex", "it to start")
        os.close(terminal)
        return started[-1][0].pid

    yield start
    for process, keyboard in started:
        process.kill()
        process.wait()
        os.close(keyboard)


def test_codex_is_found_in_a_terminal_that_was_opened_after_the_first_look(stage, start):
    """Both macOS and Linux make a terminal's device only when it is opened."""
    project, other = stage.project("api"), stage.project("docs")
    write(stage.root / "app-server", "read line\n")
    transcript = write(stage.root / "chat.jsonl", '{"payload": {"originator": "codex-tui"}}\n')
    origin = Origin(
        agent="codex", session="1", cwd=str(project), transcript=str(transcript), is_attended=True
    )
    daemon = start(stage.root, "app-server")
    session = Session(pid=daemon, started=processes.start_time(daemon), dialog="api")
    start(other, "-c", "read line")
    inspect(stage.home, session, origin)
    session.terminals = []

    terminal = start(project, "-c", "read line")
    inspect(stage.home, session, origin)

    assert [pid for pid, _ in session.terminals] == [terminal]
