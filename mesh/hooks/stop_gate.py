"""The Stop gate: send a turn back when its final message claims what nothing backs."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from mesh.briefing.notices import Notice, Rank
from mesh.contracts.said import keep_claims
from mesh.dialogs.caller import Caller
from mesh.dialogs.membership import join
from mesh.events import Stopping, WorkReported
from mesh.hook_context import HookContext
from mesh.verifier.note_facts import repository_at
from scanner.hashing import short_hash
from scanner.proofs import Claim, Comparison, Verdict
from scanner.text.quote import inert, quoted
from scanner.text.secrets import mask

_TAIL = 30_000
_MOST_CLAIMS = 8
_KEPT_REPORTERS = 50
_TAKES_IT_BACK = r"(?i)\b(?:not|no|fail\w*|unverified|untested|wrong)\b|n['’]t\b|않|没|未|ませ"


def question_claims(hook: HookContext, event: Stopping) -> Iterator[Notice]:
    """Send the turn back once. What is unbacked after that, we verify ourselves."""
    if not hook.settings.stop.claims:
        return
    prompt, gate = hook.origin.prompt, hook.session.stop_gate
    # A turn that a wake began counts as sent back already, so go by the prompt where there is one.
    was_questioned = gate.questioned == prompt if prompt else event.was_sent_back
    claims = _claims_in(hook, event.message)
    if was_questioned and not claims and not re.search(_TAKES_IT_BACK, event.message[-_TAIL:]):
        claims = gate.unbacked
    unbacked = dict(_unbacked(hook, claims))
    gate.comparisons = _comparisons_in(event.message)
    untrue = chain(_false_comparisons(hook, gate.comparisons), _false_facts(hook, event.message))
    notices = [] if was_questioned else [*unbacked.values(), *untrue]
    if any(map(hook.is_unheard, notices)):
        gate.questioned, gate.unbacked = prompt, list(unbacked)
        yield from notices
        return
    gate.unbacked = []
    _have_verified(hook, unbacked)


def question_report(hook: HookContext, event: WorkReported) -> Iterator[Notice]:
    """Send back a subagent, teammate or task, once, if it claims green with no run behind it."""
    gate = hook.session.stop_gate
    is_own_turn = not (hook.is_subagent or event.task)
    reporter = f"{hook.origin.subagent} {event.task or hook.origin.prompt}"
    if not hook.settings.stop.claims or reporter in gate.reporters:
        return
    if is_own_turn and gate.questioned == hook.origin.prompt:
        return
    notices = [notice for _, notice in _unbacked(hook, _claims_in(hook, event.message))]
    notices += _false_facts(hook, event.message)
    if notices:
        gate.reporters = [*gate.reporters[-_KEPT_REPORTERS:], reporter]
    yield from notices


def _claims_in(hook: HookContext, message: str) -> list[Claim]:
    from verify.claims.prose import find_claims

    found = [c for c in find_claims(message[-_TAIL:], _TAIL) if not _is_history(hook, c)]
    distinct = {(c.kind, c.command, c.claimed, c.is_partial): c for c in found}
    return list(distinct.values())[-_MOST_CLAIMS:]


def _is_history(hook: HookContext, claim: Claim) -> bool:
    """Whether it is about an earlier commit, of which runs on today's files say nothing."""
    if not claim.commit:
        return False
    from verify.proof.snapshots.branches import commit_of

    checkout = Path(hook.place.checkout)
    named = commit_of(checkout, os.environ, claim.commit)
    return named not in (None, commit_of(checkout, os.environ, "HEAD"))


def _unbacked(hook: HookContext, claims: list[Claim]) -> Iterator[tuple[Claim, Notice]]:
    if not claims:
        return
    from mesh.verifier.backing import gap_of

    checkout = hook.place.checkout
    tree = hook.trees.needed_for("the Stop gate", checkout)
    if tree is None:
        return
    for claim in claims:
        if gap := gap_of(hook.workspace, claim, checkout, tree):
            shown_by = f" ({quoted(gap.command, 200)})" if gap.command else ""
            text = (
                f"You wrote {quoted(claim.text, 150)}, but {gap.why}{shown_by}. "
                f"Run {_what_to_run(hook, claim, gap.command)} in the foreground and report the "
                "result, or say exactly what you ran."
            )
            what = (claim.command, claim.claimed, claim.is_partial)
            key = f"unproven:{claim.kind}:{short_hash(tree, checkout, gap.why, what)}"
            yield claim, Notice(key, "", Rank.REFUTED, text)


def _false_facts(hook: HookContext, message: str) -> Iterator[Notice]:
    from verify.facts.find_facts import find_facts

    facts = find_facts(message[-_TAIL:])[:_MOST_CLAIMS]
    if not facts:
        return
    from verify.facts.check_facts import check_fact

    repository = repository_at(hook.workspace, hook.place.checkout)
    for fact in facts:
        judgement = check_fact(fact, repository, None, hook.now.timestamp() + 1)
        if judgement.verdict is Verdict.REFUTED:
            text = (
                f"You wrote {quoted(fact.text, 150)}, but {inert(judgement.reason or '')}. "
                "Make it true, or correct what you said."
            )
            yield Notice(f"untrue:{short_hash(text)}", "", Rank.REFUTED, text)


def _comparisons_in(message: str) -> list[Comparison]:
    from verify.claims.comparisons import find_comparisons

    found = find_comparisons(message[-_TAIL:])[:_MOST_CLAIMS]
    return [
        replace(one, text=mask(one.text), command=one.command and mask(one.command))
        for one in found
    ]


def _false_comparisons(hook: HookContext, claims: list[Comparison]) -> Iterator[Notice]:
    """Judge them by what we know already. The verifier gets the rest, and runs the base."""
    checkout, state = hook.dialog.checkout, hook.workspace.state
    tree = hook.trees.needed_for("the Stop gate", checkout) if claims else None
    if tree is None:
        return
    from verify.contradictions import contradiction

    checked = state.turns.checked.get(hook.dialog.id)
    is_known = checked and (checked.session, checked.tree) == (hook.session.id, tree)
    known = checked.differences if checked and is_known else ()
    for claim in claims:
        is_compared = any(one.kind == claim.kind for one in known)
        why = contradiction(claim, known) if is_compared else _by_own_runs(hook, claim, tree)
        if why:
            text = (
                f"You wrote {quoted(claim.text, 150)}, but {inert(why, 500)}. "
                "Make it true, or correct what you said."
            )
            yield Notice(f"untrue:{short_hash(text, tree)}", "", Rank.REFUTED, text)


def _by_own_runs(hook: HookContext, claim: Comparison, tree: str) -> str | None:
    """Runs from before a pull or a change of branch say nothing of the session's own work."""
    from verify.contradictions import seen_contradiction

    checkout = hook.dialog.checkout
    observed = hook.workspace.state.evidence.observed_runs.get(hook.dialog.id, ())
    runs = [run for run in observed if run.session == hook.session.id and not run.checkout]
    why = seen_contradiction(claim, runs, tree, checkout)
    if why is None:
        return None
    from verify.proof.snapshots.session_base import moved_base

    return None if moved_base(Path(checkout), os.environ, runs[0].at) else why


def _have_verified(hook: HookContext, unbacked: dict[Claim, Notice]) -> None:
    gate = hook.session.stop_gate
    version = short_hash(sorted(notice.key for notice in unbacked.values()))
    if not unbacked or gate.kept == version:
        return
    gate.kept = version
    place = hook.place
    dialog = hook.dialog if place.checkout == hook.dialog.checkout else join(hook.workspace, place)
    keep_claims(hook.workspace, Caller(False, place, session=hook.session), dialog, list(unbacked))


def _what_to_run(hook: HookContext, claim: Claim, insufficient: str | None) -> str:
    observed = hook.workspace.state.evidence.observed_runs.get(hook.dialog.id, ())
    earlier = (ran.command for ran in reversed(observed) if claim.kind in ran.kinds)
    last = None if insufficient else next(earlier, None)
    command = claim.command or last or hook.settings.verify.commands.get(claim.kind)
    return quoted(command) if command else f"the project's {claim.kind} command"
