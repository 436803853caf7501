"""Run Claude Code as a worker."""

from collections.abc import Iterator, Mapping, Sequence

from mesh.agents.agent import WORKER_TOOLS
from mesh.agents.headless import Headless, Heard, Sign
from mesh.agents.json_paths import dig, text_at
from mesh.runtime.home import Home


class HeadlessClaude(Headless):
    def __init__(self) -> None:
        self._calls: dict[str, str] = {}

    def command(
        self, home: Home, prompt: str, conversation: str | None, allowed: Sequence[str]
    ) -> list[str]:
        rules = [f"Bash({command} *)" for command in allowed]
        rules += [
            f"mcp__{server}__{tool}"
            for server in ("mesh", "plugin_mesh_mesh")
            for tool in WORKER_TOOLS
        ]
        resume = ["--resume", conversation] if conversation else []
        output = ["--output-format", "stream-json", "--verbose"]
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", *rules]
        return ["claude", "-p", prompt, *resume, *output, *permissions]

    def read_event(self, event: Mapping[str, object]) -> Iterator[Heard]:
        match text_at(event, "type"), text_at(event, "subtype"):
            case "system", "init":
                yield Heard(Sign.CONVERSATION, text_at(event, "session_id"))
            case "system", "permission_denied":
                call = self._calls.get(text_at(event, "tool_use_id"))
                yield Heard(Sign.REFUSAL, call or text_at(event, "tool_name"))
            case "system", "api_retry":
                yield Heard(
                    Sign.API_TROUBLE, f"{text_at(event, 'error')} ({event.get('error_status')})"
                )
            case "assistant", _:
                self._remember_calls(dig(event, "message", "content"))
                yield Heard(Sign.PROGRESS)
            case "result", "success" if event.get("is_error"):
                yield Heard(Sign.API_ERROR, text_at(event, "result"))

    def _remember_calls(self, blocks: object) -> None:
        for block in blocks if isinstance(blocks, list) else ():
            file = f"{text_at(block, 'name')} {text_at(block, 'input', 'file_path')}"
            self._calls[text_at(block, "id")] = text_at(block, "input", "command") or file.strip()
