"""Codex. A command needs only its folders, so the rest is imported when it is used."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from mesh.agents.agent import FOREIGN_SERVER, Agent, Extras, Waking
from mesh.agents.headless import Headless
from mesh.events import Event, Origin, Reply
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.runtime.sessions import Session
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput


class Codex(Agent):
    name = "codex"
    title = "Codex"
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    session_id_variable = "CODEX_SESSION_ID"
    waking = Waking.BY_COMMAND
    first_step = "Codex skips new hooks until you trust them. Start `codex`, and it will ask."
    advice = (
        "Your sandbox blocks the `mesh` command, so use the mesh MCP tools in its place: "
        "open_contract, update_contract, send, handoff, inbox, verify."
    )

    def config_folder(self, home: Home) -> Path:
        return home.agent_folder("CODEX_HOME", "~/.codex")

    def settings_path(self, home: Home) -> Path:
        return self.config_folder(home) / "hooks.json"

    def read_event(self, payload: Mapping[str, object], environ: Mapping[str, str]) -> Event | None:
        from mesh.agents.codex.payloads import read_event

        return read_event(payload, environ)

    def spell_reply(self, payload: Mapping[str, object], reply: Reply) -> tuple[int, str]:
        from mesh.agents.codex.payloads import spell_reply

        return 0, spell_reply(str(payload["hook_event_name"]), reply)

    def own_variables(self, pid: int, environ: Mapping[str, str]) -> Mapping[str, str]:
        from mesh.agents.codex.terminals import is_daemon

        if not is_daemon(pid):
            return environ
        return {name: value for name, value in environ.items() if name == "PATH"}

    def inspect(self, home: Home, session: Session, origin: Origin, place: Place) -> None:
        from mesh.agents.codex.terminals import inspect

        inspect(home, session, origin)

    def wake_command(self, home: Home, session: Session) -> list[str] | None:
        from mesh.agents.codex.terminals import wake_command

        return wake_command(home, session)

    def is_installed(self, home: Home) -> bool:
        from mesh.agents.codex.installer import is_installed

        return is_installed(self.config_folder(home))

    def install(self, home: Home, extras: Extras) -> bool:
        from mesh.agents.codex.installer import install

        return install(home, self.config_folder(home))

    def server_path(self, home: Home) -> Path | None:
        from mesh.agents.codex.installer import config_file, has_foreign_server

        folder = self.config_folder(home)
        return None if has_foreign_server(folder) else config_file(folder).path

    def doubts(self, home: Home, extras: Extras) -> list[str]:
        return [] if self.server_path(home) else [FOREIGN_SERVER.format(title=self.title)]

    def uninstall(self, home: Home) -> bool:
        from mesh.agents.codex.installer import uninstall

        return uninstall(self.config_folder(home))

    def examine(self, home: Home) -> Iterator[Finding]:
        from mesh.agents.codex.checks import examine

        return examine(home, self.config_folder(home))

    def start_hook(self, home: Home) -> list[str] | None:
        from mesh.agents.hook_script import hook_line

        return ["/bin/sh", "-c", hook_line(home, self.name, "SessionStart")]

    def start_command(self, prompt: str, is_headless: bool) -> list[str]:
        return ["codex", "exec", prompt] if is_headless else ["codex", prompt]

    def headless(self, home: Home) -> Headless:
        from mesh.agents.codex.headless import HeadlessCodex

        if not (self.is_installed(home) and self.server_path(home)):
            raise BadInput(
                "can't start: Codex lacks our MCP server. Run `mesh install --agent codex`"
            )
        return HeadlessCodex()

    def memory_folders(self, home: Home) -> list[Path]:
        return [self.config_folder(home) / "memories_v2"]

    def landmarks(self, home: Home) -> list[Path]:
        # The folder around it changes with every turn, so it is a landmark only while needed.
        (memory,) = self.memory_folders(home)
        return [] if memory.exists() else [memory]

    def own_instructions(self, home: Home, checkout: str) -> list[str]:
        return [f"{self.config_folder(home)}/AGENTS.md"]
