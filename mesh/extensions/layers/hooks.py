"""The handlers of layers, by event."""

from mesh import events
from mesh.extensions.layers import deny, inject, loads, requests, summaries, taint
from mesh.hook_context import Hooks

_PREPARE = (inject.mark_recalled, requests.meet_requests, inject.count_turn)
_BRIEF = (inject.inject_layers, inject.report_policy, summaries.correct_summary, deny.publish_rules)

HOOKS = Hooks(
    early={events.SessionStarted: _PREPARE, events.Prompted: _PREPARE},
    main={
        events.SessionStarted: _BRIEF,
        events.Prompted: (*_BRIEF, taint.note_prompt),
        events.SubagentStarted: (inject.inject_layers,),
        events.ToolRequested: (deny.enforce_rules, taint.question_copy),
        events.ToolFinished: (taint.note_result, summaries.correct_summary),
        events.Compacted: (summaries.compare_summary,),
        events.InstructionsLoaded: (loads.log_load,),
    },
)
