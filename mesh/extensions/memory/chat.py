"""Approval in a chat. Only a prompt that the person typed in an attended session counts."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.dialogs.caller import Caller
from mesh.events import Event, Interrupted, Stopping
from mesh.extensions.memory import replies
from mesh.extensions.memory.approval import preview, settle
from mesh.extensions.memory.candidates import Candidate, pending
from mesh.extensions.memory.replies import Reply, read_reply
from mesh.extensions.memory.state import Question, approval_of
from mesh.hook_context import HookContext
from scanner.dialogs.checkouts import Place
from scanner.errors import MeshError
from scanner.hashing import short_hash
from scanner.text.quote import inert, one_line

Shown = dict[int, Candidate]


def follow_question(hook: HookContext, event: Event) -> Iterator[Notice]:
    shown, approval = _waiting(hook), approval_of(hook.session)
    if isinstance(event, Interrupted):
        approval.question = Question.OTHER
        return
    if isinstance(event, Stopping):
        approval.question = _last_question(hook, shown, event.message)
        # An agent can schedule a prompt, which arrives just as a typed one does.
        approval.scheduled = [_spelling(text) for text in event.scheduled if read_reply(text)]
    elif shown and approval.previewed != _version(shown):
        approval.question = Question.OPEN
    if not hook.is_subagent:
        yield from _show(hook, shown)


def take_reply(hook: HookContext, prompt: str) -> Iterator[Notice]:
    shown, approval = _waiting(hook), approval_of(hook.session)
    is_persons = hook.session.attended and _spelling(prompt) not in approval.scheduled
    reply = read_reply(prompt) if is_persons else None
    is_fresh = _is_fresh(hook, shown)
    outcome = None
    if reply and (reply.ids or (shown and _answers(hook, shown, reply))):
        outcome = _act(hook, shown, reply)
    elif reply and is_fresh and reply.action == "save":
        ids = " ".join(candidate.id for candidate in shown.values())
        outcome = f"nothing was saved. To save the candidates, type: approve {ids}"
    if is_fresh:
        approval.round += 1
    yield from _show(hook, _waiting(hook))
    if outcome:
        told, seen = f"Memory: {inert(outcome, 1500)}", f"memory: {one_line(outcome)}"
        yield Notice("memory:reply", "", Rank.ANSWER, told, for_person=seen, repeats=True)


def _answers(hook: HookContext, shown: Shown, reply: Reply) -> bool:
    """Say whether a reply is meant for our question.

    A "yes", or a sentence that starts with "B", may be meant for anything asked since.
    """
    approval, is_fresh = approval_of(hook.session), _is_fresh(hook, shown)
    # With no event since `mesh memory propose`, its own listing and question are the last word.
    if approval.question is None and is_fresh:
        return True
    if approval.previewed != _version(shown) or approval.question is Question.LETTERS:
        return False
    if approval.question is Question.OURS:
        return True
    return reply.is_letter and (is_fresh or not reply.note)


def _last_question(hook: HookContext, shown: Shown, message: str) -> Question:
    if not shown:
        return Question.OTHER
    if replies.offers_letters(message):
        return Question.LETTERS
    is_fresh, before = _is_fresh(hook, shown), approval_of(hook.session).question
    if question := replies.last_question(message):
        return Question.OURS if replies.is_about_memory(question, is_fresh) else Question.OTHER
    # The agent asked nothing, so the question that we showed in this turn stands.
    if before and before is not Question.OPEN:
        return before
    return Question.OURS if is_fresh else Question.OTHER


def _show(hook: HookContext, shown: Shown) -> Iterator[Notice]:
    """Show the person the candidates that wait.

    The person sees the candidates in our words, whatever the agent says about them.
    """
    approval, version = approval_of(hook.session), _version(shown)
    if shown and hook.session.attended and approval.previewed != version:
        approval.previewed = version
        text = (
            "The user has been shown the memory candidates. End your turn by asking to save them."
        )
        listing = "\n".join(preview(number, candidate) for number, candidate in shown.items())
        question = f"save to memory?\n{listing}\n{replies.HOW}."
        yield Notice("memory:ask", version, Rank.ANSWER, text, for_person=question, repeats=True)


def _act(hook: HookContext, shown: Shown, reply: Reply) -> str:
    """Carry out the reply, and say what came of it."""
    person = Caller(True, Place(hook.dialog.checkout, hook.dialog.project))
    try:
        files = settle(hook.workspace, person, shown, reply)
    except (MeshError, OSError) as error:
        return f"the reply couldn't be carried out: {error}"
    if files:
        return f"approved and saved: {', '.join(files)}"
    again = " Rework the candidates and propose them again." if reply.action == "revise" else ""
    return f"declined, and nothing was saved.{again}"


def _waiting(hook: HookContext) -> Shown:
    """Return this session's latest question, by number."""
    own = [c for c in pending(hook.workspace) if c.session == hook.session.id]
    last = max((candidate.round for candidate in own), default=0)
    return {candidate.number: candidate for candidate in own if candidate.round == last}


def _is_fresh(hook: HookContext, shown: Shown) -> bool:
    """Say whether the person has typed nothing since these were proposed."""
    return any(c.round == approval_of(hook.session).round for c in shown.values())


def _version(shown: Shown) -> str:
    return short_hash([(number, c.id, c.round) for number, c in shown.items()])


def _spelling(prompt: str) -> str:
    return short_hash(prompt.split())
