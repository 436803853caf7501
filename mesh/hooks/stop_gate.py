"""The Stop gate: send a turn back when its final message claims green with no run behind it."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.events import Stopping
from mesh.hook_context import HookContext
from scanner.hashing import short_hash
from scanner.proofs import Claim
from scanner.text.quote import quoted

_TAIL = 30_000


def question_claims(hook: HookContext, event: Stopping) -> Iterator[Notice]:
    """Send the turn back once per prompt, and once per kind of claim and tree."""
    from verify.claims.prose import find_claims

    prompt, gate = hook.origin.prompt, hook.session.stop_gate
    # A turn that a wake began counts as sent back already, so go by the prompt where there is one.
    was_questioned = gate.questioned == prompt if prompt else event.was_sent_back
    if was_questioned or not hook.settings.stop.claims:
        return
    claims = {claim.kind: claim for claim in find_claims(event.message[-_TAIL:], _TAIL)}
    tree = hook.trees.of(hook.dialog.checkout) if claims else None
    for claim in claims.values():
        if not tree or _is_backed(hook, claim, tree):
            continue
        text = (
            f"You wrote {quoted(claim.text, 150)}, but this session has no passing run of it "
            f"since the files last changed. Run {_what_to_run(hook, claim)} in the foreground "
            "and report the result, or say that you haven't run it."
        )
        notice = Notice(f"unproven:{claim.kind}:{short_hash(tree)}", "", Rank.REFUTED, text)
        if hook.is_unheard(notice):
            gate.questioned = prompt
            yield notice


def _is_backed(hook: HookContext, claim: Claim, tree: str) -> bool:
    from verify.commands.observed import compiles

    evidence = hook.workspace.state.evidence
    for ran in evidence.observed_runs.get(hook.dialog.id, ()):
        is_built = claim.kind == "build" and "tests" in ran.kinds and compiles(ran.command)
        is_current = ran.passed and ran.tree == tree and ran.session == hook.session.id
        if is_current and (is_built or claim.kind in ran.kinds):
            return True
    # A run of ours on the same files is the better proof.
    return any(
        run.tree == tree
        and claim.kind in (run.kinds or (claim.kind,))
        and run.exit_code == 0
        and not run.failed
        for run in evidence.reusable.values()
    )


def _what_to_run(hook: HookContext, claim: Claim) -> str:
    observed_runs = hook.workspace.state.evidence.observed_runs.get(hook.dialog.id, ())
    last = next((ran.command for ran in reversed(observed_runs) if claim.kind in ran.kinds), None)
    command = claim.command or last or hook.settings.verify.commands.get(claim.kind)
    return quoted(command) if command else f"the project's {claim.kind} command"
