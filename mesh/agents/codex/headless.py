"""Run Codex as a worker. Its sandbox allows any command, but keeps ``.git`` read-only."""

from collections.abc import Iterator, Mapping, Sequence

from mesh.agents.headless import Headless, Heard, Sign
from mesh.agents.json_paths import dig, text_at
from mesh.runtime.home import Home


class HeadlessCodex(Headless):
    can_commit = False

    def command(
        self, home: Home, prompt: str, conversation: str | None, allowed: Sequence[str]
    ) -> list[str]:
        # It answers through our MCP server, for which it wouldn't otherwise wait.
        options = ["--json", "--sandbox", "workspace-write", "-c", "mcp_servers.mesh.required=true"]
        resume = ["resume", conversation] if conversation else []
        return ["codex", "exec", *options, *resume, prompt]

    def read_event(self, event: Mapping[str, object]) -> Iterator[Heard]:
        match text_at(event, "type"):
            case "thread.started":
                yield Heard(Sign.CONVERSATION, text_at(event, "thread_id"))
            case "error":
                yield Heard(Sign.API_TROUBLE, text_at(event, "message"))
            case "turn.failed":
                yield Heard(Sign.API_ERROR, text_at(event, "error", "message"))
            case "item.completed":
                yield Heard(Sign.PROGRESS)
                if refused := _refused(dig(event, "item")):
                    yield Heard(Sign.REFUSAL, refused)


def _refused(item: object) -> str:
    """Name what Codex declined for want of approval. An edit outside its folder just fails."""
    status, changes = text_at(item, "status"), dig(item, "changes")
    if isinstance(changes, list) and status in ("failed", "declined"):
        return f"an edit of {', '.join(text_at(change, 'path') for change in changes)}"
    return text_at(item, "command") if status == "declined" else ""
