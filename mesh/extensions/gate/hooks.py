"""The gate's handlers, by event."""

from mesh.events import Prompted, SessionStarted, SubagentStarted, ToolRequested
from mesh.extensions.gate import briefing, deny
from mesh.hook_context import Hooks

HOOKS = Hooks(
    main={
        SessionStarted: (briefing.lead_briefing,),
        Prompted: (briefing.lead_briefing,),
        SubagentStarted: (briefing.lead_briefing,),
        ToolRequested: (deny.enforce_gate,),
    },
    late={
        SessionStarted: (briefing.load_targets,),
        Prompted: (briefing.load_targets,),
    },
)
