"""The coding agents that we work with. Only these packages know their files and formats."""

from mesh.agents.agent import Agent
from mesh.agents.claude import ClaudeCode
from mesh.agents.claude.memory_folders import MANAGED_POLICY, memory_of
from mesh.agents.codex import Codex
from mesh.agents.gemini import Gemini

__all__ = ["AGENTS", "DEFAULT", "HIDDEN_FOLDERS", "MANAGED_POLICY", "memory_of"]

DEFAULT: Agent = ClaudeCode()
"""The one that a hook is from unless it says otherwise. Our own notes go into its memory folder."""

AGENTS: dict[str, Agent] = {agent.name: agent for agent in (DEFAULT, Codex(), Gemini())}

HIDDEN_FOLDERS = tuple(f".{name}" for name in AGENTS)
"""Their own folders in a checkout."""
