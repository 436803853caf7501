"""The events that we hook, and the handlers of each in order."""

from mesh.alerts import alert_hooks as drift
from mesh.audit import audit_hooks as audit
from mesh.governance import events as governance
from mesh.hook_context import Handler
from mesh.hooks import authorship, collisions, deliver_mail, session, stop_gate, wake

_OWN: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (
        session.begin_context,
        session.introduce,
        deliver_mail.deliver_mail,
        deliver_mail.deliver_handoff,
        wake.settle_bell,
        drift.prepare,
    ),
    "UserPromptSubmit": (
        session.begin_context,
        session.mark_busy,
        stop_gate.observe_background_run,
        deliver_mail.deliver_mail,
        deliver_mail.count_outcomes,
        deliver_mail.recall_notes,
        drift.score_prompt,
        audit.deliver_audit,
        wake.settle_bell,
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
        session.follow_worktree,
        stop_gate.observe_run,
        authorship.witness_write,
        collisions.note_edit,
        stop_gate.warn_of_read_claims,
        audit.begin_audit,
        audit.deliver_audit,
    ),
    "PostToolUseFailure": (stop_gate.observe_run, authorship.witness_write),
    "Stop": (
        stop_gate.question_claims,
        deliver_mail.remind_of_contracts,
        drift.hear_answers,
        audit.deliver_audit,
        session.mark_idle,
    ),
    "Interrupt": (session.mark_idle,),
    "CwdChanged": (),
    "FileChanged": (wake.answer_bell,),
}

_TABLES = (_OWN, governance.HANDLERS)

HANDLERS = {
    event: tuple(handler for table in _TABLES for handler in table.get(event, ()))
    for table in _TABLES
    for event in table
}

EVEN_WHEN_PAUSED: dict[str, tuple[Handler, ...]] = {
    "SessionStart": (session.offer_command, wake.watch_bell),
    "CwdChanged": (wake.watch_bell,),
}
"""What can be set up only at that moment, and must be there after ``mesh resume``."""

BRIEFED = ("SessionStart", "UserPromptSubmit")
"""The events before which the notes are brought up to date."""
