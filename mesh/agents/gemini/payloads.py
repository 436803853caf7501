"""Turn Gemini CLI's hook payloads into events, and our reply into what it expects."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from mesh import events
from mesh.agents.json_paths import dig, text_at
from mesh.agents.transcripts import latest_lines
from mesh.client.mesh_tools import read_gemini_call
from mesh.events import Event, Origin, Reply, Tool, ToolCall, ToolResult

Payload = Mapping[str, object]

_TOOLS = {
    "run_shell_command": Tool.SHELL,
    "write_file": Tool.EDIT,
    "replace": Tool.EDIT,
    "read_file": Tool.READ,
    "ask_user": Tool.ASK,
    "web_fetch": Tool.FETCH,
    "google_web_search": Tool.WEB_SEARCH,
}
_START_CONTEXT = r"(?s)\A<hook_context>.*?</hook_context>\s*"
# Our reason for sending a turn back arrives as a prompt, and so does a finished background job.
_NOT_TYPED = ("<dialog-mesh>", "User steering update:")
# What follows a command's output. The status is there only if it isn't 0.
_FAILURE = r"\n(?:Exit Code|Signal|Error): .*(?:\n(?:Signal|Background PIDs|Process Group).*)*\Z"
_RAN_TO_THE_END = r"\nProcess Group PGID: \d+\Z"


def read_event(payload: Payload, environ: Mapping[str, str]) -> Event | None:
    read = _READERS.get(text_at(payload, "hook_event_name"))
    session = payload.get("session_id")
    if read is None or not isinstance(session, str):
        return None
    origin = Origin(
        agent="gemini",
        session=session,
        cwd=text_at(payload, "cwd"),
        launch_folder=text_at(payload, "cwd"),
        transcript=text_at(payload, "transcript_path"),
        environ=environ,
    )
    return read(origin, payload)


def spell_reply(name: str, reply: Reply) -> str:
    output: dict[str, Any] = {}
    if reply.decision:
        output = {"decision": "deny", "reason": reply.decision.as_denial()}
    elif reply.briefing and name == "AfterAgent":
        output = {"decision": "block", "reason": reply.briefing}
    elif reply.briefing:
        output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.briefing}
    if reply.for_person:
        output["systemMessage"] = reply.for_person
    return json.dumps(output, ensure_ascii=False) if output else ""


def _session_started(origin: Origin, payload: Payload) -> Event:
    return events.SessionStarted(origin, is_resumed=text_at(payload, "source") == "resume")


def _prompted(origin: Origin, payload: Payload) -> Event:
    text = re.sub(_START_CONTEXT, "", text_at(payload, "prompt"))
    return events.Prompted(origin, text, is_typed=not text.startswith(_NOT_TYPED))


def _call(origin: Origin, payload: Payload) -> tuple[Origin, ToolCall]:
    name, read = text_at(payload, "tool_name"), read_gemini_call(payload)
    given = payload.get("tool_input")
    tool = _TOOLS.get(name, Tool.LOOK if read.is_known else Tool.OTHER)
    if name.startswith("mcp_") and not name.startswith("mcp_mesh_"):
        tool = Tool.OUTSIDE
    call = ToolCall(
        tool=tool,
        name=name,
        command=read.command,
        files=read.files,
        new_text=text_at(given, "content") or text_at(given, "new_string"),
        arguments=given,
    )
    return replace(origin, cwd=read.cwd), call


def _tool_finished(origin: Origin, payload: Payload) -> Event:
    origin, call = _call(origin, payload)
    response = payload.get("tool_response")
    if call.tool is not Tool.SHELL:
        result = ToolResult(succeeded=not dig(response, "error"), content=response)
        return events.ToolFinished(origin, call, result)
    end = text_at(response, "llmContent")[-500:].removesuffix("</untrusted_context>").rstrip()
    result = ToolResult(
        succeeded=not re.search(_FAILURE, end),
        # One that was cancelled, or moved to the background, shows nothing either way.
        was_interrupted=not re.search(_RAN_TO_THE_END, end),
        output=text_at(response, "returnDisplay"),
        content=response,
    )
    return events.ToolFinished(origin, call, result)


def _stopping(origin: Origin, payload: Payload) -> Event:
    """Read the end of a turn, with only its last message.

    The payload joins all the turn's text, even a claim that has been sent back.
    """
    whole = text_at(payload, "prompt_response")
    lines = latest_lines(origin.transcript, '"gemini"')
    last = next((text_at(line, "content") for line in lines if dig(line, "type") == "gemini"), "")
    message = last if last.strip() and whole.strip().endswith(last.strip()) else whole
    return events.Stopping(origin, message, bool(payload.get("stop_hook_active")))


def _notified(origin: Origin, payload: Payload) -> Event | None:
    if text_at(payload, "notification_type") != "ToolPermission":
        return None
    command = text_at(payload, "details", "command")
    call = ToolCall(tool=Tool.OTHER, name=text_at(payload, "message"), command=command)
    return events.PermissionAsked(origin, call)


_READERS: dict[str, Callable[[Origin, Payload], Event | None]] = {
    "SessionStart": _session_started,
    "BeforeAgent": _prompted,
    "BeforeTool": lambda origin, payload: events.ToolRequested(*_call(origin, payload)),
    "AfterTool": _tool_finished,
    "AfterAgent": _stopping,
    "Notification": _notified,
}

HOOKED = tuple(_READERS)
