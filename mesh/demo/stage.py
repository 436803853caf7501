"""A scratch home with real repositories, the installed hooks, and stand-ins for the client."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from mesh.agents.claude.memory_folders import memory_folder
from mesh.runtime import processes
from mesh.runtime.home import Home
from scanner.dialogs.checkouts import locate
from scanner.errors import MeshError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Result:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout or "{}")

    @property
    def briefing(self) -> str:
        """What a hook's output puts in front of the model."""
        context = self.json.get("hookSpecificOutput", {}).get("additionalContext")
        return str(context or self.json.get("reason", ""))


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = 60.0) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise MeshError(f"waited {seconds:g} s in vain for {what}.")
        time.sleep(0.02)
    return value


class Stage:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        user = self.root / "home"
        self.claude = user / ".claude"
        folders = {
            "CLAUDE_CONFIG_DIR": str(self.claude),
            "CODEX_HOME": str(user / ".codex"),
            "GEMINI_CLI_HOME": str(user),
        }
        self.home = Home(user / "mesh", folders).create()
        self.clients: list[Client] = []
        inherited = processes.scrubbed(os.environ).items()
        self.environ = {k: v for k, v in inherited if not k.startswith(("MESH_", "XDG_", "GIT_D"))}
        self.environ |= {
            "HF_HOME": _model_cache(),
            "HOME": str(user),
            "MESH_HOME": str(self.home.root),
            **self.home.agent_folders,
            "PATH": os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"])),
        }

    def close(self) -> None:
        for client in self.clients:
            client.kill()
        processes.end_all(self.home)

    def run(
        self, argv: list[str], cwd: Path, environ: Mapping[str, str] = {}, stdin: str = ""
    ) -> Result:
        done = subprocess.run(
            argv,
            cwd=cwd,
            env=self.environ | dict(environ),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def mesh(self, *arguments: str, cwd: Path | None = None, stdin: str = "") -> Result:
        """Run a command as the person."""
        return self.run(processes.command("mesh", *arguments), cwd or self.root, stdin=stdin)

    def git(self, cwd: Path, *arguments: str) -> str:
        identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
        result = self.run(["git", *identity, *arguments], cwd)
        if result.exit_code:
            raise MeshError(f"git {arguments[0]} failed: {result.stderr}")
        return result.stdout

    def project(self, name: str, files: Mapping[str, str] = {}) -> Path:
        path = self.root / name
        for file, text in {"README.md": f"# {name}\n", **files}.items():
            write(path / file, text)
        self.git(path, "init", "-q", "-b", "main")
        self.git(path, "add", "-A")
        self.git(path, "commit", "-qm", "Start")
        return path

    def worktree(self, project: Path, name: str) -> Path:
        self.git(project, "worktree", "add", "-q", "-B", name, str(self.root / name))
        return self.root / name

    def memory(self, checkout: Path) -> Path:
        return memory_folder(self.claude, locate(checkout).project)

    def start(self, checkout: Path, **environ: str) -> "Client":
        client = Client(self, checkout, environ)
        client.opening = client.hook("SessionStart", source="startup")
        return client


class Client:
    """Plays Claude Code: a real process whose hooks get the events that the client sends."""

    def __init__(self, stage: Stage, checkout: Path, environ: Mapping[str, str] = {}) -> None:
        self.stage, self.checkout = stage, checkout
        # It ends with us, even if we are killed: its input closes.
        self.process = subprocess.Popen(
            ["/bin/cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=stage.environ
        )
        self.session, self.prompt_id = str(uuid.uuid4()), str(uuid.uuid4())
        self.opening = Result(0, "", "")
        self.printed = ""
        """All that its hooks have printed."""
        self.environ = {"CLAUDECODE": "1", "CLAUDE_PID": str(self.process.pid), **environ}
        stage.clients.append(self)

    @property
    def memory(self) -> Path:
        return self.stage.memory(self.checkout)

    def hook(self, event: str, /, **fields: Any) -> Result:
        common = {
            "session_id": self.session,
            "prompt_id": self.prompt_id,
            "cwd": str(self.checkout),
        }
        return self.send(event, json.dumps({"hook_event_name": event, **common, **fields}))

    def send(self, event: str, payload: str) -> Result:
        argv, environ = self.hook_command(event)
        result = self.stage.run(argv, self.checkout, environ, payload)
        self.printed += result.stdout
        return result

    def hook_command(self, event: str) -> tuple[list[str], dict[str, str]]:
        settings = json.loads((self.stage.claude / "settings.json").read_bytes())
        hook = settings["hooks"][event][-1]["hooks"][0]
        environ = self.stage.environ | self.environ | {"CLAUDE_PROJECT_DIR": str(self.checkout)}
        if "args" in hook:
            return [hook["command"], *hook["args"]], environ
        return ["/bin/sh", "-c", hook["command"]], environ

    def prompt(self, text: str = "continue") -> str:
        self.prompt_id = str(uuid.uuid4())
        return self.hook("UserPromptSubmit", prompt=text).briefing

    def hear(self, words: str, text: str = "continue") -> str:
        """Prompt until a briefing holds ``words``, and return all that was said meanwhile."""
        heard: list[str] = []

        def listen() -> bool:
            heard.append(self.prompt(text))
            return words in heard[-1]

        wait_for(listen, f'"{words}" in a briefing')
        return "\n".join(filter(None, heard))

    def stop(self, message: str = "ok") -> str:
        return self.hook("Stop", last_assistant_message=message, stop_hook_active=False).briefing

    def write(self, file: str | Path, text: str) -> Path:
        """Write a file as the Write tool does."""
        path = self.checkout / file
        call = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": text}}
        self.hook("PreToolUse", **call)
        write(path, text)
        self.hook("PostToolUse", **call, tool_response={"type": "create"})
        return path

    def bash(self, command: str) -> Result:
        """Run a command as the Bash tool does."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        self.hook("PreToolUse", **call)
        began = time.monotonic()
        environ = self.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        result = self.stage.run(["sh", "-c", f"exec 2>&1\n{command}"], self.checkout, environ)
        took = round((time.monotonic() - began) * 1000)
        if result.exit_code:
            error = f"Exit code {result.exit_code}\n{result.stdout}"
            self.hook("PostToolUseFailure", **call, error=error, duration_ms=took)
        else:
            self.hook(
                "PostToolUse", **call, tool_response={"stdout": result.stdout}, duration_ms=took
            )
        return result

    def mesh(self, *arguments: str, stdin: str = "") -> Result:
        """Run a command as this session's agent."""
        command = processes.command("mesh", *arguments)
        return self.stage.run(command, self.checkout, self.environ, stdin)

    def kill(self) -> None:
        if self.process.returncode is None:
            self.process.kill()
            self.process.communicate()


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def _model_cache() -> str:
    """The model is the one thing shared with the real home, so that it is fetched only once."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("HF_HOME") or os.path.join(cache, "huggingface")
