"""Hooks and commands run in this process, on real files, which keeps many stories quick."""

import contextlib
import io
import os
import sys
from unittest import mock

import pytest

from mesh.briefing.mailbox import Mailbox
from mesh.cli.main import main
from mesh.demo.stage import Client, Result, Stage, write
from mesh.hooks.dispatch import Dispatcher
from mesh.workspace import Workspace
from tests import stories


class Session(Client):
    """A client whose events go straight to a dispatcher, as they do inside a sidecar."""

    def __init__(self, stage, checkout, **environ):
        super().__init__(stage, checkout, environ)
        workspace = Workspace(stage.home)
        self.dispatcher = Dispatcher(
            workspace, Mailbox(workspace), str(self.process.pid), workspace.scan
        )
        self.opening = self.hook("SessionStart", source="startup")

    def send(self, event, payload):
        environ = self.environ | {"CLAUDE_PROJECT_DIR": str(self.checkout)}
        answer = self.dispatcher.answer(payload.encode(), environ)
        self.dispatcher.workspace.record(*answer.receipts)
        return Result(answer.status, answer.text, "")

    def mesh(self, *arguments):
        return run_mesh(self.checkout, arguments, self.environ)

    def decision(self, tool, **given):
        output = self.hook("PreToolUse", tool_name=tool, tool_input=given).json
        return output.get("hookSpecificOutput", {}).get("permissionDecision")

    def compact(self, summary="Summary."):
        briefing = self.hook("SessionStart", source="compact").briefing
        assert self.hook("PostCompact", compact_summary=summary).stdout == ""
        return briefing


class Project:
    """A repository, and the person who works in it."""

    def __init__(self, stage, name):
        self.stage, self.root = stage, stage.project(name, {".gitignore": "__pycache__/\n"})
        self.memory = stage.memory(self.root)

    def write(self, name, text):
        return write(self.root / name, text)

    def note(self, name, text):
        return write(self.memory / name, text)

    def mesh(self, *arguments):
        return run_mesh(self.root, arguments, {})

    def start(self, **environ):
        return Session(self.stage, self.root, **environ)

    def pin(self, text, name="RULES.md", *options):
        result = self.mesh("layers", "pin", self.write(name, text), *options)
        assert result.exit_code == 0, result
        return self.root / name

    def fact(self, name, text):
        result = self.mesh("layers", "promote", self.note(name, text))
        assert result.exit_code == 0, result
        return self.memory / name

    def slot(self, file):
        slots = self.mesh("layers", "list", "--json").json["slots"]
        return next(slot for slot in slots if slot["file"] == str(file))

    def standing(self, file):
        slot = self.slot(file)
        return slot["layer"], slot["state"]


def run_mesh(cwd, arguments, environ):
    with (
        contextlib.chdir(cwd),
        mock.patch.dict(os.environ, environ),
        mock.patch.object(sys, "argv", ["mesh", *map(str, arguments)]),
        contextlib.redirect_stdout(io.StringIO()) as stdout,
        contextlib.redirect_stderr(io.StringIO()) as stderr,
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return Result(ending.value.code, stdout.getvalue(), stderr.getvalue())


def configure(stage, *lines):
    stories.configure(stage, f'layers.policy = "{stage.root / "policy.md"}"', *lines)


@pytest.fixture
def shop(stage: Stage, monkeypatch):
    configure(stage)
    for name in ("HOME", "MESH_HOME", "CLAUDE_CONFIG_DIR", "PATH"):
        monkeypatch.setenv(name, stage.environ[name])
    return Project(stage, "shop")
