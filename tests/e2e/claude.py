"""Drive the real Claude Code client against a scripted model on the loopback interface."""

import json
import uuid

from mesh.demo.stage import wait_for, write
from mesh.runtime.sessions import live_sessions
from tests.e2e.model import DUMMY_KEY, ScriptedModel, as_events
from tests.e2e.real_client import RealClient

EVERYDAY_TOOLS = "Bash,Write,Edit,Read"


class Model(ScriptedModel):
    """Speaks the Messages API."""

    def answer(self, path, request):
        if path == "/v1/messages/count_tokens":
            return "application/json", json.dumps({"input_tokens": 10})
        if path == "/v1/messages":
            reply = self.reply_to(request, is_a_turn=request.get("tools"))
            return as_events(_stream(reply, request["model"]))
        return None


class Claude(RealClient):
    model_type = Model

    def environ(self, model):
        return super().environ(model) | {
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def run(self, cwd, replies=(), prompt="hello", *options):
        arguments = ["-p", prompt, *options, "--allowedTools", EVERYDAY_TOOLS]
        return self.run_to_end(cwd, replies, arguments)

    def terminal(self, cwd, replies=(), allowed=EVERYDAY_TOOLS):
        # A running client may write its own version of the file back at any time. So each version
        # trusts every checkout that there is.
        checkouts = [marker.parent for marker in self.stage.root.glob("*/.git")]
        folders = [cwd, *checkouts, *(terminal.cwd for terminal in self.terminals)]
        onboarded = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in folders},
        }
        write(self.stage.claude / ".claude.json", json.dumps(onboarded))
        options = ["--permission-mode", "default", "--allowedTools", allowed]
        running = len(live_sessions(self.stage.home))
        terminal = self.open_terminal(cwd, replies, options)
        wait_for(lambda: "❯" in terminal.screen, "the client's prompt")
        wait_for(lambda: len(live_sessions(self.stage.home)) > running, "its session")
        return terminal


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
