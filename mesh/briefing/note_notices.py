"""What a dialog should hear about notes: refuted claims, messages, its handoff, problems."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from mesh.briefing.find_problems import problems_of
from mesh.briefing.notices import Notice, Rank
from mesh.briefing.worktree_age import FOR_AN_EARLIER_WORKTREE, is_for_an_earlier_worktree
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import find_claim
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_span
from scanner.dialogs.directory import Dialog
from scanner.dialogs.messages import Message
from scanner.hashing import short_hash
from scanner.journal.evidence import Check
from scanner.journal.state import State
from scanner.notes.catalog import Mark
from scanner.notes.note import read_body
from scanner.proofs import Verdict
from scanner.text.quote import inert, quoted


def refutations(workspace: Workspace, dialog: Dialog, trees: Trees) -> Iterator[Notice]:
    """Tell the author, the giver of a contract that it names, and all who were shown it."""
    for check in workspace.state.evidence.doubted_checks():
        is_bad_news = check.verdict in (Verdict.REFUTED, Verdict.STALE)
        if is_bad_news and (notice := _refutation(workspace, check, dialog, trees)):
            yield notice


def _refutation(workspace: Workspace, check: Check, dialog: Dialog, trees: Trees) -> Notice | None:
    state = workspace.state
    author = state.directory.get(check.dialog)
    if not check.file or not author or author.group != dialog.group:
        return None
    contracts = list(filter(None, map(state.contract, check.contracts)))
    is_own = check.dialog == dialog.id
    is_party = is_own or any(contract.asker == dialog for contract in contracts)
    if not (is_party or state.deliveries.first_sight(f"claim:{check.claim}", dialog.id)):
        return None
    if is_own:
        whose, advice = "Your claim", f"Fix it, then run `mesh verify {check.claim}`."
    else:
        whose, advice = f"{inert(author.name)}'s claim", "Don't build on it."
    was_in_chat = is_own and check.file.startswith(str(workspace.home.said))
    about = f" on {', '.join(contract.id for contract in contracts)}" if contracts else ""
    found = "is refuted" if check.verdict is Verdict.REFUTED else "no longer holds"
    source = "" if was_in_chat else f" Note: {inert(check.file)}"
    return Notice(
        f"refuted:{check.claim}",
        short_hash(check.verdict, check.reason),
        Rank.REFUTED,
        f"{whose} {quoted(check.text, 200)}{about} {found} by a run in a clean copy.\n"
        f"  Cause: {inert(check.reason or 'the command failed', 600)}\n"
        f"  {advice}{source}",
        check.claim,
        wakes=is_party,
        interrupts=True,
        for_person=f"{quoted(check.text, 100)} {found}." if was_in_chat else None,
        has_lapsed=partial(_has_lapsed, workspace, check, trees),
    )


def messages(workspace: Workspace, dialog: Dialog, now: datetime) -> Iterator[Notice]:
    state = workspace.state
    addressed = (m for m in state.messages.values() if dialog in state.route(m).readers)
    own = [message for message in addressed if not _is_history(state, message, dialog)]
    for message in sorted(own, key=lambda message: message.written, reverse=True):
        route, age = state.route(message), describe_span(now - message.written)
        is_filed_here = message.writer == dialog.id and route.origin != dialog
        is_old = dialog in route.named and is_for_an_earlier_worktree(dialog, message.written)
        remark = f"{FOR_AN_EARLIER_WORKTREE} " if is_old else ""
        yield Notice(
            f"message:{message.id}",
            short_hash(message.text),
            Rank.MESSAGE,
            f"Message {message.id} from {inert(route.sender)}, {age} ago: "
            f"{quoted(message.text, 800)}\n  {remark}Note: {inert(message.file)}",
            message.id,
            is_news=True,
            wakes=dialog in route.named and not (is_filed_here or is_old),
            file=message.file,
        )


def handoff(workspace: Workspace, dialog: Dialog, now: datetime) -> Iterator[Notice]:
    notes = workspace.catalog.marked(Mark.HANDOFF, within=(dialog.checkout, *dialog.memory))
    own = [note for note in notes if workspace.state.author(note.file, note.folder) == dialog]
    if note := max(own, key=lambda note: note.modified, default=None):
        written = datetime.fromtimestamp(note.modified, now.tzinfo)
        age = describe_span(now - written)
        remark = (
            f"{FOR_AN_EARLIER_WORKTREE} " if is_for_an_earlier_worktree(dialog, written) else ""
        )
        body = quoted(read_body(note), 1000)
        text = f"Latest handoff, {age} old: {body}\n  {remark}Note: {inert(note.file)}"
        key = f"handoff:{note.file}"
        yield Notice(key, note.digest[:8], Rank.HANDOFF, text, is_news=True, file=note.file)


def problems(workspace: Workspace, dialog: Dialog) -> Iterator[Notice]:
    for problem in problems_of(workspace, dialog):
        name, text = problem.id, f"Problem: {inert(str(problem), 600)}"
        yield Notice(f"problem:{name}", "", Rank.PROBLEM, text, name, is_news=True)


def _is_history(state: State, message: Message, dialog: Dialog) -> bool:
    """Say whether a message predates this worktree, and was read by its project.

    A new worktree doesn't start with everything that its project was ever told.
    """
    if dialog.is_main or dialog in state.route(message).named:
        return False
    joined, key = datetime.fromisoformat(dialog.joined), f"message:{message.id}"
    family = state.directory.of_project(dialog.project)
    return any((at := state.deliveries.first_sight(key, d.id)) and at < joined for d in family)


def _has_lapsed(workspace: Workspace, check: Check, trees: Trees) -> bool:
    filed = find_claim(workspace, check.claim, check.file)
    return not filed or standing(workspace, filed, trees).verdict is not Verdict.REFUTED
