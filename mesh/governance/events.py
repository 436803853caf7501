"""Governance's handlers, by event. They run after the mesh's own."""

from mesh.governance.gate import briefing as gate
from mesh.governance.layers import enforcing, loads, reminding, requests, summaries, taint
from mesh.governance.memory import events as memory
from mesh.hooks.turn import Handler

_LEADING = (
    requests.meet_requests,
    reminding.count_turn,
    gate.lead_briefing,
    reminding.inject_layers,
    reminding.report_policy,
    summaries.correct_summary,
    enforcing.publish_rules,
)

_BEFORE_MEMORY: dict[str, tuple[Handler, ...]] = {
    "SessionStart": _LEADING,
    "UserPromptSubmit": (*_LEADING, taint.note_prompt),
    "PreToolUse": (enforcing.enforce_rules, taint.question_copy),
    "PostToolUse": (taint.note_result, summaries.correct_summary),
    "PostToolUseFailure": (taint.note_result,),
    "PostCompact": (summaries.compare_summary,),
    "InstructionsLoaded": (loads.log_load,),
}
_AFTER_MEMORY: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (gate.load_targets,),
    "UserPromptSubmit": (reminding.mark_recalled, gate.load_targets),
}
_TABLES = (_BEFORE_MEMORY, memory.HANDLERS, _AFTER_MEMORY)

HANDLERS = {
    event: tuple(handler for table in _TABLES for handler in table.get(event, ()))
    for table in _TABLES
    for event in table
}
