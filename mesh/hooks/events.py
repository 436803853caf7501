"""The events that we hook, and the handlers of each in order."""

from collections.abc import Callable

from mesh.hooks import authorship, claims, collisions, delivery, presence, waking
from mesh.hooks.turn import Turn

Handler = Callable[[Turn], None]

HANDLERS: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (
        presence.begin_context,
        presence.introduce,
        delivery.deliver_mail,
        delivery.deliver_handoff,
        waking.settle_bell,
    ),
    "UserPromptSubmit": (
        presence.begin_context,
        presence.mark_busy,
        claims.observe_background_run,
        delivery.deliver_mail,
        delivery.recall_notes,
        waking.settle_bell,
    ),
    "PreToolUse": (
        authorship.guard_state,
        authorship.announce_write,
        collisions.warn_of_collision,
    ),
    "PostToolUse": (
        presence.follow_worktree,
        claims.observe_run,
        authorship.witness_write,
        collisions.note_edit,
        claims.warn_of_read_claims,
    ),
    "PostToolUseFailure": (claims.observe_run, authorship.witness_write),
    "Stop": (claims.question_claims, delivery.remind_of_contracts, presence.mark_idle),
    "Interrupt": (presence.mark_idle,),
    "CwdChanged": (),
    "FileChanged": (waking.answer_bell,),
}

EVEN_WHEN_PAUSED: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (presence.offer_command, waking.watch_bell),
    "CwdChanged": (waking.watch_bell,),
}
"""What can be set up only at that moment, and must be there after ``mesh resume``."""

BRIEFED = ("SessionStart", "UserPromptSubmit")
"""The events before which the notes are brought up to date."""
