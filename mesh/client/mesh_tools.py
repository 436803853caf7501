"""Read each agent's tool calls, so that the deny rules hold even when no sidecar answers.

The hook client loads this by itself, so it needs only the standard library.
"""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING or __package__:
    from mesh.client import mesh_deny
else:
    import mesh_deny

Payload = Mapping[str, object]

EDITING = ("Write", "Edit", "MultiEdit", "NotebookEdit")
RUNNING = ("Bash", "Monitor")
LOOKING = (
    *("Read", "Grep", "Glob", "LS", "NotebookRead", "TodoWrite", "AskUserQuestion"),
    *("ToolSearch", "ExitPlanMode", "TaskList", "TaskGet", "TaskOutput", "ListAgents"),
)
_OUR_LOOKING = r"mcp_+(?:plugin_mesh_)?mesh_+(?:inbox|list_contracts|recall|log)"
_CODEX_LOOKING = ("update_plan", "view_image", "request_user_input")
_GEMINI_EDITING = ("write_file", "replace")
_GEMINI_LOOKING = (
    *("read_file", "read_many_files", "list_directory", "grep_search", "glob"),
    *("write_todos", "update_topic", "ask_user"),
)
_PATCHED_FILE = r"(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"


class PlainCall(NamedTuple):
    cwd: str
    command: str
    files: tuple[str, ...]
    edits: bool
    is_known: bool
    """It does nothing but run the command, and read or edit the files."""


def read_claude_call(payload: Payload) -> PlainCall:
    tool, cwd, given = _parts(payload)
    files = tuple(given[key] for key in ("file_path", "notebook_path", "path") if given.get(key))
    is_known = tool in (*RUNNING, *EDITING, *LOOKING) or _is_our_looking(tool)
    return PlainCall(cwd, given.get("command", ""), files, tool in EDITING, is_known)


def read_codex_call(payload: Payload) -> PlainCall:
    tool, cwd, given = _parts(payload)
    command = given.get("command", "")
    if tool == "apply_patch":
        return PlainCall(cwd, "", _under(cwd, re.findall(_PATCHED_FILE, command)), True, True)
    is_known = tool in ("Bash", *_CODEX_LOOKING) or _is_our_looking(tool)
    return PlainCall(cwd, command, _under(cwd, [given.get("path", "")]), False, is_known)


def read_gemini_call(payload: Payload) -> PlainCall:
    tool, cwd, given = _parts(payload)
    if tool == "run_shell_command":
        folder = os.path.normpath(os.path.join(cwd, given.get("dir_path", "")))
        return PlainCall(folder, given.get("command", ""), (), False, True)
    files = _under(cwd, [given.get("file_path", ""), given.get("dir_path", "")])
    is_known = tool in (*_GEMINI_EDITING, *_GEMINI_LOOKING) or _is_our_looking(tool)
    return PlainCall(cwd, "", files, tool in _GEMINI_EDITING, is_known)


_READERS = {"claude": read_claude_call, "codex": read_codex_call, "gemini": read_gemini_call}


def denial(home: str, payload: bytes, environ: Mapping[str, str], agent: str = "claude") -> bytes:
    """Return the hook's output for a call that the rules in ``home`` deny, else nothing.

    An agent with no reader here has its rules applied by the child that answers for the sidecar.
    """
    if agent not in _READERS:
        return b""
    plain = _READERS[agent](json.loads(payload.decode(errors="replace")))
    call = mesh_deny.read_call(
        plain.cwd, plain.command, plain.files, edits=plain.edits, is_known=plain.is_known
    )
    # Codex's variables may be those of another terminal.
    own = {} if agent == "codex" else environ
    folder = os.path.realpath(own.get("CLAUDE_PROJECT_DIR") or plain.cwd)
    reason = mesh_deny.refusal(mesh_deny.read_rules(home), call, folder, own.get("MESH_GATE"))
    if reason is None:
        return b""
    if agent == "gemini":
        return json.dumps({"decision": "deny", "reason": reason}).encode()
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}).encode()


def _parts(payload: Payload) -> tuple[str, str, dict[str, str]]:
    given = payload.get("tool_input")
    items = given.items() if isinstance(given, dict) else ()
    texts = {key: value for key, value in items if isinstance(value, str)}
    return str(payload.get("tool_name")), str(payload.get("cwd", "")), texts


def _under(cwd: str, paths: list[str]) -> tuple[str, ...]:
    return tuple(os.path.normpath(os.path.join(cwd, path)) for path in paths if path)


def _is_our_looking(tool: str) -> bool:
    return re.fullmatch(_OUR_LOOKING, tool) is not None
