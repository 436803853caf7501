"""The coding agents that we work with. Only these packages know their files and formats."""

import contextlib

from mesh.agents.agent import Agent
from mesh.agents.claude import ClaudeCode
from mesh.agents.claude.memory_folders import MANAGED_POLICY, memory_of
from mesh.agents.codex import Codex
from mesh.agents.gemini import Gemini
from mesh.runtime.home import Home
from scanner.errors import BadInput

__all__ = ["AGENTS", "DEFAULT", "HIDDEN_FOLDERS", "MANAGED_POLICY", "memory_of", "repair_installs"]

DEFAULT: Agent = ClaudeCode()
"""The one that a hook is from unless it says otherwise. Our own notes go into its memory folder."""

AGENTS: dict[str, Agent] = {agent.name: agent for agent in (DEFAULT, Codex(), Gemini())}

HIDDEN_FOLDERS = tuple(f".{name}" for name in AGENTS)
"""Their own folders in a checkout."""


def repair_installs(home: Home) -> None:
    """Repair each agent's hooks. ``mesh doctor`` reports a file that we can't read or change."""
    for agent in AGENTS.values():
        with contextlib.suppress(BadInput, OSError):
            agent.repair(home)
