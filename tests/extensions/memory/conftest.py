"""The person's terminal and an agent's chat, both run in this process on real files."""

import hashlib
import io
import json
import subprocess
import sys
import uuid

import pytest

from mesh.briefing.mailbox import Mailbox
from mesh.cli.main import main
from mesh.demo.stage import Result, write
from mesh.hooks.dispatch import Dispatcher
from mesh.runtime.home import Home
from mesh.workspace import Workspace


class Person:
    def __init__(self, project, capsys):
        self.project, self.store = project, project / ".agents" / ".engram"
        self.home, self.capsys = Home.locate(), capsys
        self.configure()

    def configure(self, *lines):
        write(self.home.create().config, "\n".join(['recall.model = ""', *lines, ""]))

    def mesh(self, *arguments, stdin="", **environ):
        typed = stdin if isinstance(stdin, bytes) else stdin.encode()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(sys, "argv", ["mesh", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
            for name, value in environ.items():
                patch.setenv(name, value)
            main()
        return Result(ended.value.code, *self.capsys.readouterr())

    def memory(self, *arguments, stdin=""):
        return self.mesh("memory", *arguments, stdin=stdin)

    def propose(self, text, *options):
        return self.memory("propose", text, *options, "--json").json["candidates"]

    def save(self, text, *options):
        result = self.memory("save-session", text, *options, "--accept-all", "--json")
        assert result.exit_code == 0, result
        return result.json["files"]

    def pending(self):
        return [c["text"] for c in self.memory("pending", "--json").json["candidates"]]

    def load(self, task="current session", *options):
        return self.memory("load", task, *options, "--json").json

    def loaded(self, task="current session", *options):
        return [memory["id"] for memory in self.load(task, *options)["memories"]]

    def shelve(self, path, text):
        """Put a file and its hash into the store, as a teammate's commit does."""
        file, listing = write(self.store / path, text), self.store / "memory.hashes.json"
        hashes = json.loads(listing.read_bytes()) if listing.exists() else {}
        write(listing, json.dumps(hashes | {path: hashlib.sha256(file.read_bytes()).hexdigest()}))
        return file


class Chat:
    """A session: hook events go to a dispatcher, and its agent's commands name its client."""

    def __init__(self, person, client):
        self.person, self.client, self.id = person, client, str(uuid.uuid4())
        self.environ = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
        workspace = Workspace(person.home)
        self.dispatcher = Dispatcher(workspace, Mailbox(workspace), str(client), workspace.scan)

    def hook(self, event, **fields):
        common = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.person.project)}
        answer = self.dispatcher.answer(json.dumps(common | fields).encode(), self.environ)
        self.dispatcher.workspace.record(*answer.receipts)
        return Result(answer.status, answer.text, "")

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source).briefing

    def type(self, prompt):
        return self.hook("UserPromptSubmit", prompt=prompt).briefing

    def stop(self, message, **fields):
        return self.hook("Stop", last_assistant_message=message, **fields)

    def memory(self, *arguments):
        return self.person.mesh("memory", *arguments, CLAUDE_PID=str(self.client))

    def propose(self, text, **fields):
        """Return what the person is shown after the agent's command."""
        printed = self.memory("propose", text).stdout
        call = {"tool_name": "Bash", "tool_input": {"command": "mesh memory propose"}}
        answer = self.hook("PostToolUse", **call, tool_response={"stdout": printed}, **fields)
        return answer.json.get("systemMessage", "")


def memory_file(name, content, kind="rule", **fields):
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    head = f"---\nid: {name}\ntype: {kind}\nauthor: unknown\n{header}---\n"
    return f"{head}\n# {name}\n\n## Content\n\n- {content}\n"


@pytest.fixture
def person(tmp_path, monkeypatch, capsys):
    project = tmp_path.resolve() / "shop"
    subprocess.run(["git", "init", "-q", project], check=True)
    monkeypatch.chdir(project)
    person = Person(project, capsys)
    yield person
    traces = [log.read_text(encoding="utf-8") for log in person.home.logs.glob("*.log")]
    assert [trace for trace in traces if "Traceback" in trace] == []


@pytest.fixture
def chat(person):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        yield Chat(person, client.pid)
