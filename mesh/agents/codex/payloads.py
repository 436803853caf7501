"""Turn Codex's hook payloads into events, and our reply into what it expects."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from mesh import events
from mesh.agents.json_paths import dig, text_at
from mesh.agents.transcripts import latest_lines
from mesh.client.mesh_tools import read_codex_call
from mesh.events import Event, Origin, Reply, Tool, ToolCall, ToolResult

Payload = Mapping[str, object]

WAKE_LINE = "[mesh] You have mail. It is in the Dialog Mesh briefing that comes with this line."
"""It arrives as the person's own words, so it holds none of a note's."""

TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart")
_STOPS = ("Stop", "SubagentStop")
_TOOLS = {"Bash": Tool.SHELL, "apply_patch": Tool.EDIT, "request_user_input": Tool.ASK}


def read_event(payload: Payload, environ: Mapping[str, str]) -> Event | None:
    read = _READERS.get(text_at(payload, "hook_event_name"))
    session = payload.get("session_id")
    if read is None or not isinstance(session, str):
        return None
    origin = Origin(
        agent="codex",
        session=session,
        prompt=text_at(payload, "turn_id"),
        cwd=text_at(payload, "cwd"),
        subagent=text_at(payload, "agent_id") or None,
        transcript=text_at(payload, "transcript_path"),
        environ=environ,
    )
    return read(origin, payload)


def spell_reply(name: str, reply: Reply) -> str:
    """Write a reply as Codex reads it.

    One key that the event doesn't know voids the whole answer.
    """
    output: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if reply.briefing and name in _STOPS:
        output = {"decision": "block", "reason": reply.briefing}
    elif reply.briefing and name in TAKES_CONTEXT:
        specific["additionalContext"] = reply.briefing
    if reply.decision:
        specific["permissionDecision"] = "deny"
        specific["permissionDecisionReason"] = reply.decision.as_denial()
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    if reply.for_person:
        output["systemMessage"] = reply.for_person
    return json.dumps(output, ensure_ascii=False) if output else ""


def _session_started(origin: Origin, payload: Payload) -> Event:
    source = text_at(payload, "source")
    origin = replace(origin, is_attended=source != "compact")
    return events.SessionStarted(origin, source == "resume", source == "compact")


def _prompted(origin: Origin, payload: Payload) -> Event:
    text = text_at(payload, "prompt")
    is_typed = origin.subagent is None and text != WAKE_LINE
    return events.Prompted(replace(origin, is_attended=is_typed), text, is_typed)


def _call(payload: Payload) -> ToolCall:
    name, read = text_at(payload, "tool_name"), read_codex_call(payload)
    tool = _TOOLS.get(name, Tool.LOOK if read.is_known else Tool.OTHER)
    if name.startswith("mcp__") and not name.startswith("mcp__mesh__"):
        tool = Tool.OUTSIDE
    return ToolCall(
        tool=tool,
        name=name,
        command=read.command,
        files=read.files,
        new_text=text_at(payload, "tool_input", "command") if read.edits else "",
        arguments=payload.get("tool_input"),
    )


def _tool_finished(origin: Origin, payload: Payload) -> Event:
    call, response = _call(payload), payload.get("tool_response")
    if call.tool is not Tool.SHELL:
        return events.ToolFinished(origin, call, ToolResult(succeeded=True, content=response))
    execution = _execution(origin.transcript, text_at(payload, "tool_use_id"))
    status, seconds = dig(execution, "exit_code"), dig(execution, "duration", "secs")
    result = ToolResult(
        succeeded=status == 0,
        # With no status, the run shows nothing either way.
        was_interrupted=status is None,
        output=text_at(payload, "tool_response"),
        seconds=seconds + 1 if isinstance(seconds, int) else 0.0,
        content=response,
    )
    return events.ToolFinished(origin, call, result)


def _execution(transcript: str, call: str) -> object:
    """Find a finished command in the transcript.

    Only the transcript has a command's exit status.
    """
    for line in latest_lines(transcript, call) if call else ():
        item = dig(line, "payload", "item")
        if dig(line, "payload", "type") == "item_completed" and dig(item, "id") == call:
            return item
    return None


def _stopping(origin: Origin, payload: Payload) -> Event:
    message = text_at(payload, "last_assistant_message")
    return events.Stopping(origin, message, bool(payload.get("stop_hook_active")))


def _subagent_stopping(origin: Origin, payload: Payload) -> Event:
    return events.WorkReported(origin, text_at(payload, "last_assistant_message"))


_READERS: dict[str, Callable[[Origin, Payload], Event]] = {
    "SessionStart": _session_started,
    "UserPromptSubmit": _prompted,
    "PreToolUse": lambda origin, payload: events.ToolRequested(origin, _call(payload)),
    "PermissionRequest": lambda origin, payload: events.PermissionAsked(origin, _call(payload)),
    "PostToolUse": _tool_finished,
    "Stop": _stopping,
    "SubagentStart": lambda origin, _: events.SubagentStarted(origin),
    "SubagentStop": _subagent_stopping,
    "Interrupt": lambda origin, _: events.Interrupted(origin),
    "SessionEnd": lambda origin, _: events.SessionEnded(origin),
}

HOOKED = tuple(_READERS)
