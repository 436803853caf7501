"""Turn Claude Code's hook payloads into events, and our reply into what it expects."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mesh import events
from mesh.agents.claude.chats import last_words
from mesh.agents.json_paths import dig, text_at
from mesh.client.mesh_hook import STOPPED_BY_STATUS
from mesh.client.mesh_tools import EDITING, LOOKING, RUNNING, read_claude_call
from mesh.events import Event, Origin, Reply, Tool, ToolCall, ToolResult

Payload = Mapping[str, object]

_TOOLS = {
    **dict.fromkeys(LOOKING, Tool.LOOK),
    **dict.fromkeys(EDITING, Tool.EDIT),
    **dict.fromkeys(RUNNING, Tool.SHELL),
    "Read": Tool.READ,
    "AskUserQuestion": Tool.ASK,
    "WebFetch": Tool.FETCH,
    "WebSearch": Tool.WEB_SEARCH,
    "ExitPlanMode": Tool.PRESENT_PLAN,
    "EnterWorktree": Tool.CHANGE_WORKTREE,
    "ExitWorktree": Tool.CHANGE_WORKTREE,
}
_OUR_TOOLS = ("mcp__mesh__", "mcp__plugin_mesh_mesh__")
# Wakes, finished jobs and other agents' messages all come as prompts, each in a tag.
_NOT_TYPED = r"\s*<(?:task-notification|[a-z-]+-message)\b"
_WAKE_STATUS = 2


def read_event(payload: Payload, environ: Mapping[str, str]) -> Event | None:
    read = _READERS.get(text_at(payload, "hook_event_name"))
    session = payload.get("session_id")
    if read is None or not isinstance(session, str):
        return None
    origin = Origin(
        agent="claude",
        session=session,
        prompt=text_at(payload, "prompt_id"),
        cwd=text_at(payload, "cwd"),
        launch_folder=environ.get("CLAUDE_PROJECT_DIR", ""),
        subagent=str(payload["agent_id"]) if "agent_id" in payload else None,
        is_attended=environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1",
        env_file=environ.get("CLAUDE_ENV_FILE"),
        environ=environ,
    )
    return read(origin, payload)


def spell_reply(name: str, reply: Reply) -> tuple[int, str]:
    if reply.wake:
        return _WAKE_STATUS, reply.wake.text
    if reply.briefing and name in STOPPED_BY_STATUS:
        return _WAKE_STATUS, reply.briefing
    output: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if reply.watches:
        specific["watchPaths"] = [watch.path for watch in reply.watches]
    if reply.briefing and name in ("Stop", "SubagentStop"):
        output = {"decision": "block", "reason": reply.briefing}
    elif reply.briefing:
        specific["additionalContext"] = reply.briefing
    if reply.decision:
        specific["permissionDecision"] = "ask" if reply.decision.may_ask else "deny"
        specific["permissionDecisionReason"] = reply.decision.reason
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    if reply.for_person:
        output["systemMessage"] = reply.for_person
    return 0, json.dumps(output, ensure_ascii=False) if output else ""


def _session_started(origin: Origin, payload: Payload) -> Event:
    source = text_at(payload, "source")
    return events.SessionStarted(origin, source == "resume", source == "compact")


def _prompted(origin: Origin, payload: Payload) -> Event:
    text = text_at(payload, "prompt")
    is_typed = origin.subagent is None and not re.match(_NOT_TYPED, text)
    task = None if is_typed else re.search(r"<task-id>(\w+)</task-id>", text[:5000])
    if task is None:
        return events.Prompted(origin, text, is_typed)
    succeeded = "<status>completed</status>" in text[:5000]
    return events.Prompted(origin, text, is_typed, events.FinishedTask(task[1], succeeded))


def _tool_finished(origin: Origin, payload: Payload) -> Event:
    response, took = payload.get("tool_response"), payload.get("duration_ms")
    task = text_at(response, "backgroundTaskId")
    # Exit 1 comes as a success, with this remark, when the line ends in `grep` or `git diff`.
    is_excused = bool(text_at(response, "returnCodeInterpretation"))
    result = ToolResult(
        succeeded=payload["hook_event_name"] == "PostToolUse" and not is_excused,
        # A monitor's command goes on, and we never learn how it ends.
        was_interrupted=bool(payload.get("is_interrupt")) or payload.get("tool_name") == "Monitor",
        output=text_at(response, "stdout") or text_at(payload, "error"),
        output_file=text_at(response, "backgroundOutputPath" if task else "persistedOutputPath"),
        task=task,
        seconds=took / 1000 if isinstance(took, int | float) else 0.0,
        content=[response, text_at(payload, "error")],
    )
    return events.ToolFinished(origin, _call(payload), result)


def _call(payload: Payload) -> ToolCall:
    given, response = payload.get("tool_input"), payload.get("tool_response")
    questions = dig(given, "questions")
    plain = read_claude_call(payload)
    return ToolCall(
        tool=_tool(text_at(payload, "tool_name"), plain.is_known),
        name=text_at(payload, "tool_name"),
        question=text_at(questions[0], "question")
        if isinstance(questions, list) and questions
        else "",
        command=plain.command,
        files=plain.files,
        new_text=text_at(given, "content") or text_at(given, "new_string"),
        # The response comes first: the person may have edited the plan before approving it.
        plan=text_at(response, "plan") or text_at(given, "plan"),
        plan_file=text_at(response, "filePath") or text_at(given, "planFilePath"),
        arguments=given,
    )


def _tool(name: str, is_known: bool) -> Tool:
    if name.startswith("mcp__") and not name.startswith(_OUR_TOOLS):
        return Tool.OUTSIDE
    return _TOOLS.get(name, Tool.LOOK if is_known else Tool.OTHER)


def _stopping(origin: Origin, payload: Payload) -> Event:
    jobs = payload.get("session_crons")
    scheduled = [str(dig(job, "prompt")) for job in jobs] if isinstance(jobs, list) else []
    message = text_at(payload, "last_assistant_message")
    return events.Stopping(origin, message, bool(payload.get("stop_hook_active")), tuple(scheduled))


def _turn_failed(origin: Origin, payload: Payload) -> Event:
    said = (text_at(payload, key) for key in ("last_assistant_message", "error_details", "error"))
    return events.TurnFailed(origin, "; ".join(dict.fromkeys(filter(None, said))))


def _subagent_stopping(origin: Origin, payload: Payload) -> Event | None:
    """Read the end of a subagent. Compaction fires this too, with no type of agent."""
    if not text_at(payload, "agent_type"):
        return None
    return events.WorkReported(origin, text_at(payload, "last_assistant_message"))


def _work_reported(origin: Origin, payload: Payload) -> Event:
    """Read a teammate's or a task's report.

    These events carry no message, so it is read from the transcript.
    """
    transcript = Path(text_at(payload, "transcript_path"))
    if origin.subagent:
        transcript = transcript.parent / origin.session / f"subagents/agent-{origin.subagent}.jsonl"
    said = [text_at(payload, key) for key in ("task_subject", "task_description")]
    said.append(text_at(payload, "last_assistant_message") or last_words(transcript))
    return events.WorkReported(origin, "\n\n".join(said), text_at(payload, "task_id"))


def _instructions_loaded(origin: Origin, payload: Payload) -> Event:
    details = (text_at(payload, key) for key in ("file_path", "memory_type", "load_reason"))
    return events.InstructionsLoaded(origin, *details)


_READERS: dict[str, Callable[[Origin, Payload], Event | None]] = {
    "SessionStart": _session_started,
    "UserPromptSubmit": _prompted,
    "PreToolUse": lambda origin, payload: events.ToolRequested(origin, _call(payload)),
    "PermissionRequest": lambda origin, payload: events.PermissionAsked(origin, _call(payload)),
    "PostToolUse": _tool_finished,
    "PostToolUseFailure": _tool_finished,
    "Stop": _stopping,
    "StopFailure": _turn_failed,
    "SubagentStart": lambda origin, _: events.SubagentStarted(origin),
    "SubagentStop": _subagent_stopping,
    "TeammateIdle": _work_reported,
    "TaskCompleted": _work_reported,
    "Interrupt": lambda origin, _: events.Interrupted(origin),
    "CwdChanged": lambda origin, _: events.FolderChanged(origin),
    "FileChanged": lambda origin, body: events.FileChanged(origin, text_at(body, "file_path")),
    "PostCompact": lambda origin, body: events.Compacted(origin, text_at(body, "compact_summary")),
    "InstructionsLoaded": _instructions_loaded,
}

HOOKED = tuple(_READERS)
"""The events that we install a hook for."""
