"""Describe a tool call in the terms of the deny rules."""

from typing import TYPE_CHECKING

from mesh.events import Tool, ToolRequested

if TYPE_CHECKING:
    from mesh.client.mesh_deny import Call

_KNOWN = (Tool.SHELL, Tool.EDIT, Tool.READ, Tool.LOOK, Tool.PRESENT_PLAN, Tool.ASK)


def call_of(event: ToolRequested) -> "Call":
    from mesh.client.mesh_deny import read_call

    call, cwd = event.call, event.origin.cwd
    is_known = call.tool in _KNOWN
    return read_call(cwd, call.command, call.files, edits=bool(call.edited), is_known=is_known)
