"""Drive the real Codex CLI against a scripted model on the loopback interface."""

import contextlib
import json
import re
import uuid
from pathlib import Path

import psutil
import tomlkit

from mesh.demo.stage import wait_for, write
from scanner.errors import MeshError
from tests.e2e.model import DUMMY_KEY, ScriptedModel, as_events
from tests.e2e.real_client import RealClient


class Model(ScriptedModel):
    """Speaks the Responses API."""

    conversation = "input"

    def answer(self, path, request):
        if path != "/v1/responses":
            return None
        is_a_turn = any(item.get("type") == "additional_tools" for item in request["input"])
        is_a_turn = is_a_turn and not (request.get("text") or {}).get("format")
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
        item = _item(self.reply_to(request, is_a_turn))
        return as_events(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response | {"usage": usage}},
            ]
        )


class Codex(RealClient):
    model_type = Model

    @property
    def folder(self):
        return Path(self.stage.environ["CODEX_HOME"])

    def environ(self, model):
        provider = {"name": "mock", "base_url": f"{model.url}/v1", "env_key": "MOCK_API_KEY"}
        self.configure(
            model_provider="mock",
            model_providers={"mock": provider | {"wire_api": "responses"}},
            check_for_update_on_startup=False,
            analytics={"enabled": False},
            feedback={"enabled": False},
            features={"plugins": False, "daemon_updates": False},
        )
        return super().environ(model) | {"MOCK_API_KEY": DUMMY_KEY}

    def configure(self, **values):
        path = self.folder / "config.toml"
        old = tomlkit.parse(path.read_text()).unwrap() if path.exists() else {}
        write(path, tomlkit.dumps(old | values))

    def run(self, cwd, replies=(), prompt="hello"):
        self.configure(projects={str(cwd): {"trust_level": "trusted"}})
        return self.run_to_end(cwd, replies, ["exec", "--dangerously-bypass-hook-trust", prompt])

    def terminal(self, cwd, replies=()):
        """Trust our hooks when it asks, as the person would."""
        folders = [cwd, *(terminal.cwd for terminal in self.terminals)]
        self.configure(projects={str(folder): {"trust_level": "trusted"} for folder in folders})
        is_first = not self.terminals
        terminal = self.open_terminal(cwd, replies, [])
        if is_first:
            wait_for(lambda: "Trust all and continue" in terminal.screen, "the question")
            _repeat(lambda: terminal.press("2"), lambda: "› 1." not in terminal.screen)
            _repeat(lambda: terminal.press("Enter"), lambda: "Trust all" not in terminal.screen)
        wait_for(lambda: re.search(f"(?s)Ask Codex.*{cwd.name}", terminal.screen), "its prompt")
        return terminal

    def close(self):
        """Its daemon outlives the terminals, and leaves its pid in our scratch folder."""
        super().close()
        for file in self.folder.glob("app-server-daemon/*.pid"):
            with contextlib.suppress(psutil.Error, OSError, ValueError):
                daemon = psutil.Process(json.loads(file.read_text())["pid"])
                if daemon.exe().startswith(str(self.folder)):
                    daemon.kill()


def submit(terminal, text):
    """It takes an Enter that follows fast typing for part of a paste."""
    terminal.type(text)
    _repeat(lambda: terminal.press("Enter"), lambda: text not in terminal.screen.rpartition("›")[2])


def _repeat(action, condition):
    for _ in range(30):
        action()
        with contextlib.suppress(MeshError):
            return wait_for(condition, "the key to act", 2)
    raise AssertionError("the client ignores the key")


def _item(reply):
    """Its default model calls tools from a line of JavaScript."""
    if "text" in reply:
        content = [{"type": "output_text", "text": reply["text"]}]
        message = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant"}
        return message | {"content": content}
    name, given = reply["tool"], reply["input"]
    if name == "Bash":
        name, given = "exec_command", {"cmd": given["command"], "yield_time_ms": 30_000}
    elif name == "Write":
        lines = "".join(f"+{line}\n" for line in given["content"].splitlines())
        patch = f"*** Begin Patch\n*** Add File: {given['file_path']}\n{lines}*** End Patch\n"
        name, given = "apply_patch", patch
    script = (
        f'// @exec: {{"yield_time_ms": 120000}}\ntext(await tools.{name}({json.dumps(given)}));'
    )
    call_id = f"call_{uuid.uuid4().hex[:24]}"
    return {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": script}
