"""Governance's handlers, by event. They run after the mesh's own."""

from mesh.governance.gate import briefing as gate
from mesh.governance.layers import deny, inject, loads, requests, summaries, taint
from mesh.governance.memory import memory_hooks as memory
from mesh.hook_context import Handler

_LEADING = (
    requests.meet_requests,
    inject.count_turn,
    gate.lead_briefing,
    inject.inject_layers,
    inject.report_policy,
    summaries.correct_summary,
    deny.publish_rules,
)

_BEFORE_MEMORY: dict[str, tuple[Handler, ...]] = {
    "SessionStart": _LEADING,
    "UserPromptSubmit": (*_LEADING, taint.note_prompt),
    "PreToolUse": (deny.enforce_rules, taint.question_copy),
    "PostToolUse": (taint.note_result, summaries.correct_summary),
    "PostToolUseFailure": (taint.note_result,),
    "PostCompact": (summaries.compare_summary,),
    "InstructionsLoaded": (loads.log_load,),
}
_AFTER_MEMORY: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (gate.load_targets,),
    "UserPromptSubmit": (inject.mark_recalled, gate.load_targets),
}
_TABLES = (_BEFORE_MEMORY, memory.HANDLERS, _AFTER_MEMORY)

HANDLERS = {
    event: tuple(handler for table in _TABLES for handler in table.get(event, ()))
    for table in _TABLES
    for event in table
}
