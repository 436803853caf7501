"""Approval in a chat. Only a prompt that the person typed in an attended session counts.

The session's scratch holds what was asked last, as ``question``:

- ``ours``: the turn ended on the candidates;
- ``open``: it is still running, so the next prompt may have been typed before they were shown;
- ``other``: it ended on something else, or was interrupted;
- ``letters``: it ended on a choice between A and B of the agent's own.
"""

from mesh.briefing.notices import Notice, Rank
from mesh.dialogs.caller import Caller
from mesh.governance.governed_files import dig
from mesh.governance.memory import replies
from mesh.governance.memory.approval import preview, settle
from mesh.governance.memory.candidates import Candidate, pending
from mesh.governance.memory.replies import Reply
from mesh.hook_context import HookContext
from scanner.dialogs.checkouts import Place
from scanner.errors import MeshError
from scanner.hashing import short_hash
from scanner.text.quote import inert, one_line

Shown = dict[int, Candidate]


def follow_question(turn: HookContext) -> None:
    shown, scratch = _waiting(turn), turn.session.scratch
    if turn.name == "Stop":
        scratch["question"] = _last_question(turn, shown)
        scratch["scheduled"] = _scheduled_replies(turn)
    elif turn.name == "Interrupt":
        scratch["question"] = "other"
    elif shown and scratch.get("previewed") != _version(shown):
        scratch["question"] = "open"
    if turn.name != "Interrupt" and not turn.is_subagent:
        _show(turn, shown)


def take_reply(turn: HookContext) -> None:
    shown, scratch = _waiting(turn), turn.session.scratch
    reply = replies.read_reply(turn.text("prompt")) if turn.session.attended else None
    if reply and _spelling(turn.text("prompt")) in scratch.get("scheduled", ()):
        reply = None
    is_fresh = _is_fresh(turn, shown)
    if reply and (reply.ids or (shown and _answers(turn, shown, reply))):
        _act(turn, shown, reply)
    elif reply and is_fresh and reply.action == "save":
        ids = " ".join(candidate.id for candidate in shown.values())
        _report(turn, f"nothing was saved. To save the candidates, type: approve {ids}")
    if is_fresh:
        scratch["round"] = scratch.get("round", 0) + 1
    _show(turn, _waiting(turn))


def _answers(turn: HookContext, shown: Shown, reply: Reply) -> bool:
    """A "yes", or a sentence that starts with "B", may be meant for anything asked since."""
    scratch, is_fresh = turn.session.scratch, _is_fresh(turn, shown)
    # With no event since `mesh memory propose`, its own listing and question are the last word.
    if "question" not in scratch and is_fresh:
        return True
    question = scratch.get("question")
    if scratch.get("previewed") != _version(shown) or question == "letters":
        return False
    return question == "ours" or (reply.is_letter and (is_fresh or not reply.note))


def _last_question(turn: HookContext, shown: Shown) -> str:
    message, before = turn.text("last_assistant_message"), turn.session.scratch.get("question")
    if not shown:
        return "other"
    if replies.offers_letters(message):
        return "letters"
    is_fresh = _is_fresh(turn, shown)
    if question := replies.last_question(message):
        return "ours" if replies.is_about_memory(question, is_fresh) else "other"
    # The agent asked nothing, so the question that we showed in this turn stands.
    if before in ("ours", "other", "letters"):
        return str(before)
    return "ours" if is_fresh else "other"


def _scheduled_replies(turn: HookContext) -> list[str]:
    """An agent can schedule a prompt, which arrives just as a typed one does."""
    jobs = turn.event.get("session_crons")
    prompts = (str(dig(job, "prompt")) for job in (jobs if isinstance(jobs, list) else ()))
    return [_spelling(prompt) for prompt in prompts if replies.read_reply(prompt)]


def _show(turn: HookContext, shown: Shown) -> None:
    """The person sees the candidates in our words, whatever the agent says about them."""
    scratch, version = turn.session.scratch, _version(shown)
    if shown and turn.session.attended and scratch.get("previewed") != version:
        scratch["previewed"] = version
        text = (
            "The user has been shown the memory candidates. End your turn by asking to save them."
        )
        listing = "\n".join(preview(number, candidate) for number, candidate in shown.items())
        question = f"save to memory?\n{listing}\n{replies.HOW}."
        turn.notices.insert(0, Notice("memory:ask", version, Rank.RULE, text, for_person=question))


def _act(turn: HookContext, shown: Shown, reply: Reply) -> None:
    person = Caller(True, Place(turn.dialog.checkout, turn.dialog.project))
    try:
        files = settle(turn.workspace, person, shown, reply)
    except (MeshError, OSError) as error:
        return _report(turn, f"the reply couldn't be carried out: {error}")
    if files:
        return _report(turn, f"approved and saved: {', '.join(files)}")
    again = " Rework the candidates and propose them again." if reply.action == "revise" else ""
    return _report(turn, f"declined, and nothing was saved.{again}")


def _report(turn: HookContext, outcome: str) -> None:
    told, seen = f"Memory: {inert(outcome, 1500)}", f"memory: {one_line(outcome)}"
    turn.notices.insert(0, Notice("memory:reply", "", Rank.RULE, told, for_person=seen))


def _waiting(turn: HookContext) -> Shown:
    """Return this session's latest question, by number."""
    own = [c for c in pending(turn.workspace) if c.session == turn.session.id]
    last = max((candidate.round for candidate in own), default=0)
    return {candidate.number: candidate for candidate in own if candidate.round == last}


def _is_fresh(turn: HookContext, shown: Shown) -> bool:
    """Say whether the person has typed nothing since these were proposed."""
    return any(c.round == turn.session.scratch.get("round", 0) for c in shown.values())


def _version(shown: Shown) -> str:
    return short_hash([(number, c.id, c.round) for number, c in shown.items()])


def _spelling(prompt: str) -> str:
    return short_hash(prompt.split())
