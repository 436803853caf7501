"""Drive the real Gemini CLI against a scripted model on the loopback interface."""

import json
from pathlib import Path

from mesh.demo.stage import write
from tests.e2e.model import DUMMY_KEY, ScriptedModel
from tests.e2e.real_client import RealClient

_TOOLS = {"Bash": "run_shell_command", "Write": "write_file"}
# With a named model, it doesn't first ask another one where to route the prompt.
_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


class Model(ScriptedModel):
    """Speaks the generateContent API."""

    conversation = "contents"

    def answer(self, path, request):
        method = path.rpartition(":")[2]
        if method == "countTokens":
            return "application/json", json.dumps({"totalTokens": 10})
        is_a_turn = any(tool.get("functionDeclarations") for tool in request.get("tools", []))
        part = self.reply_to(request, is_a_turn)
        if "tool" in part:
            name = _TOOLS.get(part["tool"], part["tool"]).replace("__", "_")
            part = {"functionCall": {"name": name, "args": part["input"]}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        body = json.dumps({"candidates": [candidate], "usageMetadata": {"totalTokenCount": 15}})
        if method == "generateContent":
            return "application/json", body
        return "text/event-stream", f"data: {body}\n\n"


class Gemini(RealClient):
    model_type = Model

    def environ(self, model):
        path = Path(self.stage.environ["GEMINI_CLI_HOME"], ".gemini/settings.json")
        write(path, json.dumps(json.loads(path.read_text()) | _SETTINGS))
        return super().environ(model) | {
            "GEMINI_API_KEY": DUMMY_KEY,
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_FORCE_FILE_STORAGE": "true",
        }

    def run(self, cwd, replies=(), prompt="hello", approval="yolo"):
        return self.run_to_end(cwd, replies, ["-p", prompt, "--approval-mode", approval])
