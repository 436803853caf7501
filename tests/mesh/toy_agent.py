"""An agent with formats of its own. `test_new_agent` installs this as ``mesh/agents/toy``."""

import json
from pathlib import Path

from mesh import events
from mesh.agents.agent import Agent, Waking
from mesh.agents.hook_script import hook_line, write_scripts
from mesh.runtime.diagnostics import Finding
from scanner.files import write_atomically

EVENTS = ("SessionStart", "Prompt", "PreToolUse")


class Toy(Agent):
    name = "toy"
    title = "Toy"
    session_variables = ("TOY_CHAT",)
    waking = Waking.NEVER

    def config_folder(self, home):
        return Path.home() / ".toy"

    def settings_path(self, home):
        return self.config_folder(home) / "hooks.json"

    def read_event(self, payload, environ):
        origin = events.Origin(agent=self.name, session=payload["chat"], cwd=payload["folder"])
        if "typed" in payload:
            return events.Prompted(origin, payload["typed"], is_typed=True)
        if "shell" in payload:
            call = events.ToolCall(tool=events.Tool.SHELL, command=payload["shell"])
            return events.ToolRequested(origin, call)
        return events.SessionStarted(origin)

    def spell_reply(self, payload, reply):
        veto = reply.decision.as_denial() if reply.decision else None
        return 0, json.dumps({"say": reply.briefing, "veto": veto})

    def inspect(self, home, session, origin, place):
        session.is_sandboxed = False

    def is_installed(self, home):
        return self.settings_path(home).exists()

    def install(self, home, extras):
        is_new = not self.is_installed(home)
        write_scripts(home)
        hooks = {event: hook_line(home, self.name, event) for event in EVENTS}
        write_atomically(self.settings_path(home), json.dumps(hooks))
        return is_new

    def uninstall(self, home):
        was_there = self.is_installed(home)
        self.settings_path(home).unlink(missing_ok=True)
        return was_there

    def start_hook(self, home):
        return ["/bin/sh", "-c", hook_line(home, self.name, "SessionStart")]

    def start_payload(self, session, cwd):
        return {"chat": session, "folder": str(cwd)}

    def examine(self, home):
        yield Finding(self.name, "ok", f"hooks are installed in {self.settings_path(home)}")

    def start_command(self, prompt, is_headless):
        return ["toy", prompt]
