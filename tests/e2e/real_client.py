"""What running any real client takes: a scratch environment, and a terminal or none."""

import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass

import pytest

from mesh.demo.stage import wait_for


@dataclass
class Headless:
    stdout: str
    requests: list
    heard: str


class RealClient:
    model_type = None

    def __init__(self, binary, stage):
        self.binary, self.stage = binary, stage
        self.terminals = []
        self.more_variables = {}
        # A client puts sockets there, and their paths must be short.
        self._temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def environ(self, model):
        kept = ("HOME", "MESH_HOME", "HF_HOME", "PATH", *self.stage.home.agent_folders)
        own = {"TMPDIR": self._temporary.name, "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        return {name: self.stage.environ[name] for name in kept} | own | self.more_variables

    def run_to_end(self, cwd, replies, arguments):
        """Reading its pipes also shows that no daemon holds them."""
        model = self.model_type(replies)
        try:
            done = subprocess.run(
                [self.binary, *arguments],
                cwd=cwd,
                env=self.environ(model),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=240,
                check=False,
            )
        finally:
            model.close()
        assert done.returncode == 0, done.stderr
        return Headless(done.stdout, model.requests, model.heard)

    def open_terminal(self, cwd, replies, arguments):
        if not shutil.which("tmux"):
            pytest.skip("tmux isn't installed")
        model = self.model_type(replies)
        self.terminals.append(Terminal([self.binary, *arguments], cwd, self.environ(model), model))
        return self.terminals[-1]

    def close(self):
        for terminal in self.terminals:
            terminal.close()
        self._temporary.cleanup()


class Terminal:
    """An attended session, in a tmux server of its own."""

    def __init__(self, argv, cwd, environ, model):
        self.cwd, self.model = cwd, model
        self._folder = tempfile.TemporaryDirectory(prefix="tmux-")
        self._environ = environ
        command = "exec " + shlex.join(argv)
        self._tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", str(cwd), command)

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p")

    def press(self, key):
        self._tmux("send-keys", key)

    def type(self, text):
        self._tmux("send-keys", "-l", text)
        wait_for(lambda: text[-20:] in self.screen, "the typed text to show")

    def submit(self, text):
        self.type(text)
        self.press("Enter")

    def wait_to_hear(self, words, seconds=60):
        wait_for(lambda: words in self.model.heard, f'"{words}" to reach the model', seconds)

    def close(self):
        # pytest shows this if the test has failed.
        print(self.screen.strip())
        self._tmux("kill-server")
        self.model.close()
        self._folder.cleanup()

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self._folder.name}/socket", *arguments]
        done = subprocess.run(command, env=self._environ, capture_output=True, check=False)
        return done.stdout.decode(errors="replace")
