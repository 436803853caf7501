"""Hold a session to its claims: note the checks it runs, and question an unproven "green"."""

import contextlib
import os
import re

from msgspec.structs import replace

from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import claims_in
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.proofs import Claim, Verdict
from scanner.text.quote import inert, quoted
from scanner.text.secrets import mask

_TAIL = 30_000


def observe_run(turn: HookContext) -> None:
    command = turn.text("tool_input", "command")
    if turn.tool != "Bash" or turn.event.get("is_interrupt"):
        return
    if task := turn.text("tool_response", "backgroundTaskId"):
        _remember_launch(turn, task, command)
        return
    output = _tail(turn.text("tool_response", "persistedOutputPath"))
    output = output or turn.text("tool_response", "stdout") or turn.text("error")
    _record(turn, command, output, turn.name == "PostToolUse", turn.text("cwd"))


def observe_background_run(turn: HookContext) -> None:
    """A launch proves nothing, but the notification of its end does, for the tree at launch."""
    prompt = "" if turn.is_typed else turn.text("prompt")[:5000]
    task = re.search(r"<task-id>(\w+)</task-id>", prompt)
    if launch := turn.session.scratch.get("launches", {}).pop(task and task[1], None):
        succeeded = "<status>completed</status>" in prompt
        output = _tail(launch["output"])
        _record(turn, launch["command"], output, succeeded, launch["cwd"], launch["tree"])


def question_claims(turn: HookContext) -> None:
    """Send the turn back once per prompt, and once per kind of claim and tree."""
    from verify.claims.prose import find_claims

    prompt, scratch = turn.text("prompt_id"), turn.session.scratch
    if not turn.settings.stop.claims or (prompt and scratch.get("questioned") == prompt):
        return
    if not prompt and turn.event.get("stop_hook_active"):
        return
    claims = {c.kind: c for c in find_claims(turn.text("last_assistant_message")[-_TAIL:], _TAIL)}
    tree = turn.trees.of(turn.dialog.checkout) if claims else None
    before = len(turn.notices)
    for claim in claims.values():
        if tree and not _is_backed(turn, claim, tree):
            text = (
                f"You wrote {quoted(claim.text, 150)}, but this session has no passing run of it "
                f"since the files last changed. Run {_what_to_run(turn, claim)} in the foreground "
                "and report the result, or say that you haven't run it."
            )
            turn.tell(Notice(f"unproven:{claim.kind}:{short_hash(tree)}", "", Rank.REFUTED, text))
    if len(turn.notices) > before:
        scratch["questioned"] = prompt


def warn_of_read_claims(turn: HookContext) -> None:
    path = turn.text("tool_input", "file_path") if turn.tool == "Read" else ""
    note = (
        turn.workspace.catalog.note(os.path.realpath(path))
        if path.lower().endswith(".md")
        else None
    )
    if not note or not note.claims:
        return
    verdicts = [
        standing(turn.workspace, f, turn.trees).verdict for f in claims_in(turn.workspace, note)
    ]
    if set(verdicts) != {Verdict.VERIFIED}:
        text = f"{inert(note.file)} makes claims that no run on today's files backs:"
        version = short_hash(note.digest, verdicts)
        turn.tell(Notice(f"read:{note.file}", version, Rank.REFUTED, text, file=note.file))


def _is_backed(turn: HookContext, claim: Claim, tree: str) -> bool:
    from verify.commands.observed import compiles

    evidence = turn.workspace.state.evidence
    for ran in evidence.observed_runs.get(turn.dialog.id, ()):
        is_built = claim.kind == "build" and "tests" in ran.kinds and compiles(ran.command)
        is_current = ran.passed and ran.tree == tree and ran.session == turn.session.id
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


def _what_to_run(turn: HookContext, claim: Claim) -> str:
    observed_runs = turn.workspace.state.evidence.observed_runs.get(turn.dialog.id, ())
    last = next((ran.command for ran in reversed(observed_runs) if claim.kind in ran.kinds), None)
    command = claim.command or last or turn.settings.verify.commands.get(claim.kind)
    return quoted(command) if command else f"the project's {claim.kind} command"


def _remember_launch(turn: HookContext, task: str, command: str) -> None:
    from verify.commands.observed import observe

    if observe(command, "", True):
        launch = {
            "command": mask(command),
            "cwd": turn.text("cwd"),
            "output": turn.text("tool_response", "backgroundOutputPath"),
            "tree": turn.trees.of(turn.dialog.checkout),
        }
        earlier = list(turn.session.scratch.get("launches", {}).items())[-10:]
        turn.session.scratch["launches"] = dict([*earlier, (task, launch)])


def _record(
    turn: HookContext, command: str, output: str, succeeded: bool, cwd: str, tree: str | None = None
) -> None:
    from verify.commands.observed import observe

    seen = observe(command[:_TAIL], output[-_TAIL:], succeeded)
    if not seen:
        return
    folder = os.path.relpath(os.path.realpath(cwd or turn.dialog.checkout), turn.dialog.checkout)
    # After `cd sub && pytest` the event's cwd is already `sub`.
    is_root = folder == "." or folder.startswith("..") or seen.command.startswith("cd ")
    record = records.ObservedRun(
        dialog=turn.dialog.id,
        session=turn.session.id,
        command=mask(seen.command)[:2000],
        cwd=None if is_root else folder,
        kinds=seen.kinds,
        passed=seen.passed,
        tree=tree or turn.trees.of(turn.dialog.checkout),
    )
    turn.workspace.record_or_hold(record)
    if seen.passed_anyway:
        turn.workspace.record_or_hold(replace(record, kinds=seen.passed_anyway, passed=True))


def _tail(path: str) -> str:
    """The event holds only the start of a long output, and the summary is at its end."""
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL, 0))
            return file.read().decode(errors="replace")
    return ""
