"""Gemini CLI. A command needs only its folders, so the rest is imported when it is used."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from mesh.agents.agent import FOREIGN_SERVER, PERMISSIONS_QUESTION, Agent, Extras, Waking
from mesh.agents.headless import Headless
from mesh.events import Event, Origin, Reply
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.runtime.sessions import Session
from scanner.dialogs.checkouts import Place, locate


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    session_variables = ("GEMINI_CLI", "GEMINI_SESSION_ID")
    instruction_files = r"(?i)(?:.*/)?gemini\.md"
    waking = Waking.NEVER
    hears_before_tools = False
    extras = ("permissions",)
    first_step = "Gemini CLI runs hooks only in the folders that you have told it to trust."
    advice = "The mesh MCP tools do the same. Nothing can wake you: results come at your next turn."

    def config_folder(self, home: Home) -> Path:
        return home.agent_folder("GEMINI_CLI_HOME", "~") / ".gemini"

    def settings_path(self, home: Home) -> Path:
        return self.config_folder(home) / "settings.json"

    def read_event(self, payload: Mapping[str, object], environ: Mapping[str, str]) -> Event | None:
        from mesh.agents.gemini.payloads import read_event

        return read_event(payload, environ)

    def spell_reply(self, payload: Mapping[str, object], reply: Reply) -> tuple[int, str]:
        from mesh.agents.gemini.payloads import spell_reply

        return 0, spell_reply(str(payload["hook_event_name"]), reply)

    def inspect(self, home: Home, session: Session, origin: Origin, place: Place) -> None:
        from mesh.agents.gemini.settings_file import is_sandboxed

        session.is_sandboxed = is_sandboxed(self.config_folder(home), place)

    def is_installed(self, home: Home) -> bool:
        from mesh.agents.gemini.installer import is_installed

        return is_installed(self.config_folder(home))

    def install(self, home: Home, extras: Extras) -> bool:
        from mesh.agents.gemini.installer import install

        return install(home, self.config_folder(home), extras.permissions)

    def offers(self, home: Home) -> dict[str, str]:
        from mesh.agents.gemini.installer import policy_file

        is_allowed = policy_file(self.config_folder(home)).exists()
        return {} if is_allowed else {"permissions": PERMISSIONS_QUESTION.format(title=self.title)}

    def server_path(self, home: Home) -> Path | None:
        from mesh.agents.gemini.installer import has_foreign_server, settings_file

        folder = self.config_folder(home)
        return None if has_foreign_server(folder) else settings_file(folder).path

    def doubts(self, home: Home, extras: Extras) -> list[str]:
        return [] if self.server_path(home) else [FOREIGN_SERVER.format(title=self.title)]

    def uninstall(self, home: Home) -> bool:
        from mesh.agents.gemini.installer import uninstall

        return uninstall(self.config_folder(home))

    def examine(self, home: Home) -> Iterator[Finding]:
        from mesh.agents.gemini.checks import examine

        return examine(home, self.config_folder(home))

    def start_hook(self, home: Home) -> list[str] | None:
        from mesh.agents.hook_script import hook_line

        return ["/bin/sh", "-c", hook_line(home, self.name, "SessionStart")]

    def start_command(self, prompt: str, is_headless: bool) -> list[str]:
        return ["gemini", "-p" if is_headless else "-i", prompt]

    def headless(self, home: Home) -> Headless:
        from mesh.agents.gemini.headless import HeadlessGemini

        return HeadlessGemini(self.config_folder(home))

    def memory_folders(self, home: Home) -> list[Path]:
        return list(self._memory_by_folder(home).values())

    def memory_of_project(self, home: Home, project: str) -> list[str]:
        """Return a project's memory folders.

        It keeps one for each folder that it was started in.
        """
        return [
            os.path.realpath(memory)
            for folder, memory in self._memory_by_folder(home).items()
            if locate(Path(folder)).project == project
        ]

    def landmarks(self, home: Home) -> list[Path]:
        index = self.config_folder(home) / "projects.json"
        return [index, *(memory.parent for memory in self.memory_folders(home))]

    def own_instructions(self, home: Home, checkout: str) -> list[str]:
        return [f"{self.config_folder(home)}/GEMINI.md"]

    def _memory_by_folder(self, home: Home) -> dict[str, Path]:
        config = self.config_folder(home)
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            slugs = json.loads((config / "projects.json").read_bytes())["projects"]
            return {folder: config / "tmp" / slug / "memory" for folder, slug in slugs.items()}
        return {}
