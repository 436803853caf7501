"""Run Gemini CLI as a worker."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mesh.agents.agent import WORKER_TOOLS
from mesh.agents.gemini.installer import policy_file, policy_for
from mesh.agents.headless import Headless, Heard, Sign
from mesh.agents.json_paths import text_at
from mesh.runtime.home import Home
from scanner.files import write_atomically
from scanner.hashing import short_hash

# The user's own rules, which may deny some of these, go before ours.
_LOWEST_PRIORITY = 0


class HeadlessGemini(Headless):
    def __init__(self, config_folder: Path) -> None:
        self._own_policies = policy_file(config_folder).parent
        self._calls: dict[str, str] = {}

    def command(
        self, home: Home, prompt: str, conversation: str | None, allowed: Sequence[str]
    ) -> list[str]:
        policy = home.run / "policies" / f"{short_hash(allowed)}.toml"
        write_atomically(policy, policy_for(allowed, WORKER_TOOLS, _LOWEST_PRIORITY))
        # Naming any policy leaves out the user's, unless they are named too.
        policies = [policy, *([self._own_policies] if self._own_policies.is_dir() else [])]
        options = [word for path in policies for word in ("--policy", str(path))]
        # The person has trusted the project, but it has never seen this worktree.
        options += ["--skip-trust", "--approval-mode", "auto_edit"]
        resume = ["--resume", conversation] if conversation else []
        return ["gemini", "-p", prompt, *resume, "--output-format", "stream-json", *options]

    def read_event(self, event: Mapping[str, object]) -> Iterator[Heard]:
        match text_at(event, "type"):
            case "init":
                yield Heard(Sign.CONVERSATION, text_at(event, "session_id"))
            case "tool_use":
                command = text_at(event, "parameters", "command")
                self._calls[text_at(event, "tool_id")] = command or text_at(event, "tool_name")
                yield Heard(Sign.PROGRESS)
            case "tool_result" if text_at(event, "error", "type") == "policy_violation":
                yield Heard(Sign.REFUSAL, self._calls.get(text_at(event, "tool_id"), "a tool"))
            case "result" if text_at(event, "status") == "error":
                yield Heard(Sign.API_ERROR, text_at(event, "error", "message"))

    def read_text(self, line: str) -> Iterator[Heard]:
        if re.match(r"Attempt \d+ failed", line):
            yield Heard(Sign.API_TROUBLE, line)
