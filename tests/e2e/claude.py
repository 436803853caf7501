"""Drive the real Claude Code client against a scripted model on the loopback interface."""

import json
import shlex
import shutil
import subprocess
import tempfile
import threading
import uuid
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mesh.demo.stage import wait_for, write

DUMMY_KEY = "dummy-key-for-the-loopback-mock"


def bash(command):
    return {"tool": "Bash", "input": {"command": command}}


def write_file(path, content):
    return {"tool": "Write", "input": {"file_path": str(path), "content": content}}


def say(text):
    return {"text": text}


class Model(ThreadingHTTPServer):
    """Plays one reply for each request that offers tools, then answers "ok"."""

    def __init__(self, replies=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = deque(replies)
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def reply_to(self, request):
        if not request.get("tools"):
            return say("ok")
        self.requests.append(request)
        return self.replies.popleft() if self.replies else say("ok")

    @property
    def heard(self):
        """All text in the latest request. The role that carries a hook's words varies."""
        return "\n".join(_strings(self.requests[-1]["messages"])) if self.requests else ""


@dataclass
class Headless:
    stdout: str
    requests: list
    heard: str


class Claude:
    def __init__(self, binary, stage):
        self.binary, self.stage = binary, stage
        self.terminals = []

    def environ(self, model):
        (self.stage.root / "tmp").mkdir(exist_ok=True)
        kept = ("HOME", "CLAUDE_CONFIG_DIR", "MESH_HOME", "HF_HOME", "PATH")
        return {name: self.stage.environ[name] for name in kept} | {
            "TMPDIR": str(self.stage.root / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def run(self, cwd, replies=(), prompt="hello", *options):
        """Run `claude -p` to its end. Reading its pipes also shows that no daemon holds them."""
        model = Model(replies)
        try:
            done = subprocess.run(
                [self.binary, "-p", prompt, *options, "--allowedTools", "Bash,Write,Edit,Read"],
                cwd=cwd,
                env=self.environ(model),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=120,
                check=True,
            )
        finally:
            model.close()
        return Headless(done.stdout, model.requests, model.heard)

    def terminal(self, cwd, replies=()):
        if not shutil.which("tmux"):
            pytest.skip("tmux isn't installed")
        self.terminals.append(Terminal(self, cwd, Model(replies)))
        self.terminals[-1].wait_until_ready()
        return self.terminals[-1]

    def close(self):
        for terminal in self.terminals:
            terminal.close()


class Terminal:
    """An attended session, in a tmux server of its own."""

    def __init__(self, claude, cwd, model):
        self.model = model
        self._folder = tempfile.TemporaryDirectory(prefix="tmux-")
        self._environ = claude.environ(model)
        onboarded = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(cwd): {"hasTrustDialogAccepted": True}},
        }
        write(claude.stage.claude / ".claude.json", json.dumps(onboarded))
        options = ["--permission-mode", "default", "--allowedTools", "Bash,Write,Edit,Read"]
        command = "exec " + shlex.join([claude.binary, *options])
        self._tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", str(cwd), command)

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p")

    def wait_until_ready(self):
        wait_for(lambda: "❯" in self.screen, "the client's prompt")

    def type(self, text):
        self._tmux("send-keys", "-l", text)
        wait_for(lambda: text[-20:] in self.screen, "the typed text to show")

    def submit(self, text):
        self.type(text)
        self._tmux("send-keys", "Enter")

    def wait_to_hear(self, words):
        wait_for(lambda: words in self.model.heard, f'"{words}" to reach the model')

    def close(self):
        self._tmux("kill-server")
        self.model.close()
        self._folder.cleanup()

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self._folder.name}/socket", *arguments]
        done = subprocess.run(command, env=self._environ, capture_output=True, check=False)
        return done.stdout.decode(errors="replace")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self._send("application/json", json.dumps({"input_tokens": 10}))
        elif path == "/v1/messages":
            request = json.loads(body)
            events = _stream(self.server.reply_to(request), request["model"])
            text = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self._send("text/event-stream", text)
        else:
            self.send_error(404)

    def _send(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _stream(reply, model):
    """Yield the Messages API's events for a reply that is either text or one tool call."""
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{uuid.uuid4().hex[:24]}", "type": "message", "role": "assistant"}
    message |= {"model": model, "content": [], "stop_reason": None, "usage": usage}
    if "tool" in reply:
        call = f"toolu_{uuid.uuid4().hex[:24]}"
        block = {"type": "tool_use", "id": call, "name": reply["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.get("input", {}))}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply["text"]}
    stop = {"stop_reason": "tool_use" if "tool" in reply else "end_turn"}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
