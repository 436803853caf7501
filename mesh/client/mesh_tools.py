"""Read a tool call when no sidecar answers, and spell its denial. Standard library only."""

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING or __package__:
    from mesh.client import mesh_deny
else:
    import mesh_deny

EDITING = ("Write", "Edit", "MultiEdit", "NotebookEdit")
LOOKING = (
    *("Read", "Grep", "Glob", "LS", "NotebookRead"),
    *("TodoWrite", "AskUserQuestion", "ToolSearch", "ExitPlanMode"),
)


def denial(home: str, payload: bytes, environ: Mapping[str, str]) -> bytes:
    """Return the hook's output for a call that the rules in ``home`` deny, else nothing."""
    event = json.loads(payload.decode(errors="replace"))
    given = event.get("tool_input")
    texts = (
        {k: v for k, v in given.items() if isinstance(v, str)} if isinstance(given, dict) else {}
    )
    tool, cwd = event.get("tool_name"), str(event.get("cwd"))
    call = mesh_deny.read_call(
        cwd,
        texts.get("command", ""),
        [texts[key] for key in ("file_path", "notebook_path", "path") if key in texts],
        edits=tool in EDITING,
        is_known=tool in ("Bash", *EDITING, *LOOKING),
    )
    folder = os.path.realpath(environ.get("CLAUDE_PROJECT_DIR") or cwd)
    reason = mesh_deny.refusal(mesh_deny.read_rules(home), call, folder, environ.get("MESH_GATE"))
    if reason is None:
        return b""
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}).encode()
