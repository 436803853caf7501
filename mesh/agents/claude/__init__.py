"""Claude Code. A command needs only its folders, so the rest is imported when it is used."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from mesh.agents.agent import Agent, Extension, Extras
from mesh.agents.claude import memory_folders
from mesh.agents.headless import Headless
from mesh.events import Event, Origin, Reply
from mesh.runtime import processes
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.runtime.sessions import Session
from scanner.dialogs.checkouts import Place


class ClaudeCode(Agent):
    name = "claude"
    title = "Claude Code"
    session_variables = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID")
    pid_variable = "CLAUDE_PID"
    session_id_variable = "CLAUDE_CODE_SESSION_ID"
    extras = Extras._fields
    notes_in_checkout = (".claude/memory", ".claude/agent-memory", ".claude/handoffs")
    not_in_tree = (".claude/worktrees", ".claude/settings.local.json")
    instruction_files = r"(?i)(?:.*/)?(?:claude(?:\.local)?|\.claude/rules/.*)\.md"

    def config_folder(self, home: Home) -> Path:
        return memory_folders.config_folder(home)

    def read_event(self, payload: Mapping[str, object], environ: Mapping[str, str]) -> Event | None:
        from mesh.agents.claude.payloads import read_event

        return read_event(payload, environ)

    def spell_reply(self, payload: Mapping[str, object], reply: Reply) -> tuple[int, str]:
        from mesh.agents.claude.payloads import spell_reply

        return spell_reply(str(payload["hook_event_name"]), reply)

    def inspect(self, home: Home, session: Session, origin: Origin, place: Place) -> None:
        from mesh.agents.claude import sandbox

        arguments = processes.arguments_of(session.pid)
        session.is_sandboxed = sandbox.is_on(home, place, arguments)
        session.is_teammate = any(word.startswith("--team-name") for word in arguments)

    def settings_path(self, home: Home) -> Path:
        return self.config_folder(home) / "settings.json"

    def is_installed(self, home: Home) -> bool:
        from mesh.agents.claude.hook_entries import HOOKS
        from mesh.agents.claude.settings_file import user_settings

        return HOOKS.are_in(user_settings(home))

    def install(self, home: Home, extras: Extras) -> bool:
        from mesh.agents.claude.installer import install

        return install(home, **extras._asdict())

    def uninstall(self, home: Home) -> bool:
        from mesh.agents.claude.installer import uninstall

        return uninstall(home)

    def repair(self, home: Home) -> None:
        from mesh.agents.claude.repair import repair_hooks

        repair_hooks(home)

    def offers(self, home: Home) -> dict[str, str]:
        from mesh.agents.claude.extras import offers

        return offers(home)

    def doubts(self, home: Home, extras: Extras) -> list[str]:
        from mesh.agents.claude.extras import why_no_statusline

        doubt = why_no_statusline(home) if extras.statusline else None
        return [doubt] if doubt else []

    def start_hook(self, home: Home) -> list[str] | None:
        from mesh.agents.claude.checks import start_hook

        return start_hook(home)

    def examine(self, home: Home) -> Iterator[Finding]:
        from mesh.agents.claude.checks import examine

        return examine(home)

    def start_command(self, prompt: str, is_headless: bool) -> list[str]:
        return ["claude", "-p", prompt] if is_headless else ["claude", prompt]

    def headless(self, home: Home) -> Headless:
        from mesh.agents.claude.headless import HeadlessClaude

        return HeadlessClaude()

    def memory_folders(self, home: Home) -> list[Path]:
        return memory_folders.all_memory_folders(home)

    def landmarks(self, home: Home) -> list[Path]:
        return [self.config_folder(home) / "projects", *memory_folders.project_folders(home)]

    def own_instructions(self, home: Home, checkout: str) -> list[str]:
        return [f"{self.config_folder(home)}/CLAUDE.md", f"{checkout}/CLAUDE.local.md"]

    def extensions(self, home: Home, roots: list[str]) -> Iterator[tuple[str, Extension]]:
        from mesh.agents.claude.extensions import extensions

        return extensions(self.config_folder(home), roots)

    def shared_plans(self, home: Home) -> Iterator[str]:
        from mesh.agents.claude.extensions import markdown_in

        return markdown_in(self.config_folder(home), "plans/*")

    def chats(self, home: Home, checkout: str) -> list[Path]:
        from mesh.agents.claude.chats import chats_of

        return list(chats_of(self.config_folder(home), checkout))

    def messages(self, chat: Path) -> Iterator[tuple[bool, str]]:
        from mesh.agents.claude.chats import messages

        return messages(chat)
