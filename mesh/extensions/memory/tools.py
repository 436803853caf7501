"""Approved memory's MCP tool."""

from typing import Annotated

from pydantic import Field

from mesh.extensions.memory import proposals
from mesh.mcp.tool_call import Json, call, result


def propose_memory(
    text: Annotated[str, Field(description="The rule, decision or fact, in a sentence or two.")],
) -> Json:
    """Propose something to be remembered across sessions. It counts only once the person has
    approved it, which no tool can do: tell them to run `mesh memory pending`."""
    with call() as (workspace, caller):
        candidates = proposals.propose(workspace, caller, text)
        keys = ("id", "type", "text", "refused")
        return result(candidates=[{key: getattr(c, key) for key in keys} for c in candidates])


READING = ()
WRITING = (propose_memory,)
