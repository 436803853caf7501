"""Approved memory's hook handlers, by event. Its code is imported only once it is in use."""

from mesh.governance.memory.places import has_store, may_name_store, stores_of
from mesh.hook_context import Handler, HookContext


def deliver_memories(turn: HookContext) -> None:
    if not turn.is_subagent and has_store(turn.workspace, turn.dialog):
        from mesh.governance.memory import delivery

        delivery.deliver(turn)


def guard_stores(turn: HookContext) -> None:
    given = turn.edited_file or turn.text("tool_input", "command")
    if given and may_name_store(turn.workspace, turn.dialog, f"{turn.text('cwd')} {given}"):
        from mesh.client.mesh_deny import refusal

        roots = [store.root for store in stores_of(turn.workspace, turn.dialog)]
        if reason := refusal({"stores": roots}, turn.event, turn.dialog.checkout):
            turn.decide("deny", reason)


def take_reply(turn: HookContext) -> None:
    if turn.is_typed and _has_candidates(turn):
        from mesh.governance.memory import chat

        chat.take_reply(turn)
    if turn.is_typed:
        turn.session.scratch.pop("question", None)


def follow_question(turn: HookContext) -> None:
    if _has_candidates(turn):
        from mesh.governance.memory import chat

        chat.follow_question(turn)
    elif turn.name in ("Stop", "Interrupt"):
        # A background job may yet propose something, which this turn has not asked about.
        turn.session.scratch["question"] = "other"


def _has_candidates(turn: HookContext) -> bool:
    governance = turn.workspace.state.governance
    return bool(governance.pending or governance.decided)


HANDLERS: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (deliver_memories,),
    "UserPromptSubmit": (take_reply, deliver_memories),
    "PreToolUse": (guard_stores,),
    "PostToolUse": (follow_question,),
    "PostToolUseFailure": (follow_question,),
    "Stop": (follow_question,),
    "Interrupt": (follow_question,),
}
