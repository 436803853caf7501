"""The events that we hook, and the handlers of each in order."""

from mesh.audit import hooks as audit
from mesh.drift import hooks as drift
from mesh.governance import events as governance
from mesh.hooks import authorship, claims, collisions, delivery, presence, waking
from mesh.hooks.turn import Handler

_OWN: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (
        presence.begin_context,
        presence.introduce,
        delivery.deliver_mail,
        delivery.deliver_handoff,
        waking.settle_bell,
        drift.prepare,
    ),
    "UserPromptSubmit": (
        presence.begin_context,
        presence.mark_busy,
        claims.observe_background_run,
        delivery.deliver_mail,
        delivery.count_outcomes,
        delivery.recall_notes,
        drift.score_prompt,
        audit.deliver_audit,
        waking.settle_bell,
    ),
    "PreToolUse": (
        authorship.guard_state,
        authorship.announce_write,
        collisions.warn_of_collision,
        drift.watch_command,
        audit.begin_audit,
        audit.deliver_audit,
    ),
    "PostToolUse": (
        presence.follow_worktree,
        claims.observe_run,
        authorship.witness_write,
        collisions.note_edit,
        claims.warn_of_read_claims,
        audit.begin_audit,
        audit.deliver_audit,
    ),
    "PostToolUseFailure": (claims.observe_run, authorship.witness_write),
    "Stop": (
        claims.question_claims,
        delivery.remind_of_contracts,
        drift.hear_answers,
        audit.deliver_audit,
        presence.mark_idle,
    ),
    "Interrupt": (presence.mark_idle,),
    "CwdChanged": (),
    "FileChanged": (waking.answer_bell,),
}

_TABLES = (_OWN, governance.HANDLERS)

HANDLERS = {
    event: tuple(handler for table in _TABLES for handler in table.get(event, ()))
    for table in _TABLES
    for event in table
}

EVEN_WHEN_PAUSED: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (presence.offer_command, waking.watch_bell),
    "CwdChanged": (waking.watch_bell,),
}
"""What can be set up only at that moment, and must be there after ``mesh resume``."""

BRIEFED = ("SessionStart", "UserPromptSubmit")
"""The events before which the notes are brought up to date."""
