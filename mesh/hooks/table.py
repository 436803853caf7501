"""What each event does. Handlers run in this order, and may see what earlier ones returned."""

from mesh import events
from mesh.extensions.drift import hooks as alert_hooks
from mesh.extensions.audit import hooks as audit_hooks
from mesh.extensions.gate import briefing as gate_briefing
from mesh.extensions.layers import deny, inject, loads, requests, summaries, taint
from mesh.extensions.memory import hooks as memory_hooks
from mesh.hook_context import Handler
from mesh.hooks import (
    authorship,
    collisions,
    deliver_mail,
    observe_runs,
    prompt_notes,
    session,
    settings_edits,
    shared_checkout,
    stop_gate,
    waiting,
    wake,
    worktree_changes,
)

_RULES = (
    requests.meet_requests,
    inject.count_turn,
    gate_briefing.lead_briefing,
    inject.inject_layers,
    inject.report_policy,
    summaries.correct_summary,
    deny.publish_rules,
)

HANDLERS: dict[type[events.Event], tuple[Handler, ...]] = {
    events.SessionStarted: (
        session.inspect_client,
        session.offer_command,
        wake.watch_bell,
        session.begin_context,
        session.introduce,
        deliver_mail.deliver_mail,
        deliver_mail.deliver_handoff,
        wake.settle_bell,
        alert_hooks.prepare,
        *_RULES,
        memory_hooks.deliver_memories,
        gate_briefing.load_targets,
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
        prompt_notes.count_outcomes,
        prompt_notes.recall_notes,
        alert_hooks.score_prompt,
        audit_hooks.deliver_audit,
        wake.settle_bell,
        *_RULES,
        taint.note_prompt,
        memory_hooks.take_reply,
        memory_hooks.deliver_memories,
        gate_briefing.load_targets,
    ),
    events.ToolRequested: (
        session.note_who_acts,
        waiting.note_call,
        settings_edits.note_guards,
        authorship.guard_state,
        authorship.announce_write,
        collisions.warn_of_collision,
        shared_checkout.warn_before,
        alert_hooks.watch_command,
        audit_hooks.begin_audit,
        audit_hooks.deliver_audit,
        deny.enforce_rules,
        taint.question_copy,
        memory_hooks.guard_stores,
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
        audit_hooks.begin_audit,
        audit_hooks.deliver_audit,
        taint.note_result,
        summaries.correct_summary,
        memory_hooks.follow_question,
    ),
    events.Stopping: (
        session.inspect_client,
        stop_gate.question_claims,
        deliver_mail.remind_of_contracts,
        alert_hooks.hear_answers,
        alert_hooks.score_final_message,
        audit_hooks.deliver_audit,
        deliver_mail.deliver_before_exit,
        worktree_changes.ask_for_survey,
        waiting.note_last_words,
        session.mark_idle,
        memory_hooks.follow_question,
    ),
    events.SubagentStarted: (
        gate_briefing.lead_briefing,
        inject.inject_layers,
        memory_hooks.deliver_rules,
    ),
    events.WorkReported: (stop_gate.question_report,),
    events.Interrupted: (waiting.end_waiting, session.mark_idle, memory_hooks.follow_question),
    events.FolderChanged: (wake.watch_bell,),
    events.FileChanged: (wake.answer_bell,),
    events.Compacted: (summaries.compare_summary,),
    events.InstructionsLoaded: (loads.log_load,),
}

EVEN_WHEN_PAUSED = (session.inspect_client, session.offer_command, wake.watch_bell)
"""These can only be set up at their event, and must be in place after ``mesh resume``."""

BRIEFED = (events.SessionStarted, events.Prompted)
"""The events before which the notes are brought up to date."""
