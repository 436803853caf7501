"""What each event does. Handlers run in this order, and may see what earlier ones returned."""

from mesh import events
from mesh.hook_context import Table
from mesh.hooks import (
    authorship,
    collisions,
    deliver_mail,
    observe_runs,
    other_worktrees,
    prompt_notes,
    sealed_reads,
    session,
    settings_edits,
    shared_checkout,
    stop_gate,
    turn_changes,
    waiting,
    wake,
    worktree_changes,
)

HANDLERS: Table = {
    events.SessionStarted: (
        session.inspect_client,
        session.offer_command,
        wake.watch_bell,
        session.begin_context,
        session.introduce,
        deliver_mail.deliver_mail,
        deliver_mail.deliver_handoff,
        prompt_notes.mention_missing_extra,
        prompt_notes.note_verified,
        wake.settle_bell,
    ),
    events.Prompted: (
        session.inspect_client,
        session.begin_context,
        session.mark_busy,
        session.note_who_acts,
        waiting.end_waiting,
        observe_runs.observe_background_run,
        deliver_mail.catch_up,
        deliver_mail.deliver_mail,
        shared_checkout.hear_of_disturbance,
        prompt_notes.recall_notes,
        prompt_notes.mention_missing_extra,
        prompt_notes.note_verified,
        wake.settle_bell,
    ),
    events.ToolRequested: (
        session.note_who_acts,
        waiting.note_call,
        settings_edits.note_guards,
        authorship.guard_state,
        sealed_reads.refuse_reading,
        authorship.announce_write,
        collisions.warn_of_collision,
        shared_checkout.warn_before,
        other_worktrees.warn_before,
        turn_changes.keep_start,
    ),
    events.PermissionAsked: (waiting.note_permission,),
    events.ToolFinished: (
        session.note_who_acts,
        waiting.end_waiting,
        settings_edits.hold_weakened_guards,
        session.follow_worktree,
        observe_runs.observe_run,
        authorship.witness_write,
        collisions.note_edit,
        worktree_changes.note_work,
        shared_checkout.tell_afterwards,
        shared_checkout.hear_of_disturbance,
        deliver_mail.interrupt,
        prompt_notes.warn_of_read_claims,
    ),
    events.Stopping: (
        session.inspect_client,
        stop_gate.question_claims,
        deliver_mail.remind_of_contracts,
    ),
    events.TurnFailed: (waiting.note_failure,),
    events.WorkReported: (stop_gate.question_report,),
    events.Interrupted: (waiting.end_waiting,),
    events.FolderChanged: (wake.watch_bell,),
    events.FileChanged: (wake.answer_bell,),
}

CLOSING: Table = {
    events.Prompted: (session.note_typing,),
    events.Stopping: (
        deliver_mail.deliver_before_exit,
        turn_changes.ask_for_check,
        worktree_changes.ask_for_survey,
        waiting.note_last_words,
        session.mark_idle,
    ),
    events.Interrupted: (session.mark_idle,),
}
"""The extensions' handlers run after `HANDLERS` and before these."""

EVEN_WHEN_PAUSED = (session.inspect_client, session.offer_command, wake.watch_bell)
"""These can only be set up at their event, and must be in place after ``mesh resume``."""

BRIEFED = (events.SessionStarted, events.Prompted)
"""The events before which the notes are brought up to date."""
