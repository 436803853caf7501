"""Wake an idle session through the agent's own file watch, but never without limit."""

from collections.abc import Iterator
from datetime import datetime

from mesh.agents import AGENTS
from mesh.agents.agent import Waking
from mesh.briefing.notices import Notice, Rank
from mesh.events import Event, FileChanged, Prompted, Wake, Watch
from mesh.hook_context import HookContext
from mesh.runtime.sessions import Session
from mesh.settings.sections import DeliverySettings
from scanner.text.quote import inert

_MOST_IDS = 5
_FIRST_PAUSE_SECONDS = 4
_LONGEST_PAUSE_SECONDS = 60


def watch_bell(hook: HookContext, _: Event) -> Iterator[Watch]:
    """Say this on every ``cd`` as well: the agent then drops its watch list."""
    yield Watch(str(hook.session.bell(hook.workspace.home)))


def worth_waking(
    session: Session, unheard: list[Notice], settings: DeliverySettings, now: datetime
) -> list[Notice]:
    # A team's mail is for its lead.
    if session.is_teammate or AGENTS[session.agent].waking is Waking.NEVER:
        return []
    if not (settings.wake and settings.wakes_per_hour):
        return []
    announced = set(session.wakes.announced)
    waking = [notice for notice in unheard if notice.wakes and _name(notice) not in announced]
    is_used_up = len(session.wakes.in_last_hour(now)) >= settings.wakes_per_hour
    return [notice for notice in waking if notice.is_result or not is_used_up]


def is_too_soon(session: Session, waking: list[Notice], now: datetime) -> bool:
    """Say whether a wake for mere messages should wait.

    Messages that keep coming are gathered, for twice as long after each wake.
    """
    recent = session.wakes.in_last_hour(now)
    if not recent or any(notice.rank is not Rank.MESSAGE for notice in waking):
        return False
    pause = min(_FIRST_PAUSE_SECONDS * 2 ** (len(recent) - 1), _LONGEST_PAUSE_SECONDS)
    return bool(0 <= now.timestamp() - recent[-1] < pause)


def count_wake(
    session: Session, unheard: list[Notice], settings: DeliverySettings, now: datetime
) -> None:
    if not any(notice.is_result for notice in worth_waking(session, unheard, settings, now)):
        session.wakes.times = [*session.wakes.times[-settings.wakes_per_hour :], now.timestamp()]
    session.wakes.announced = [_name(notice) for notice in unheard if notice.wakes]


def answer_bell(hook: HookContext, event: FileChanged) -> Iterator[Wake]:
    """Wake the session if it has mail. The mail comes with the prompt that the wake fires."""
    session, settings = hook.session, hook.settings.delivery
    if event.path != str(session.bell(hook.workspace.home)):
        return
    unheard = hook.mailbox.unheard(hook.dialog, hook.context, hook.now, hook.trees)
    if waking := worth_waking(session, unheard, settings, hook.now):
        count_wake(session, unheard, settings, hook.now)
        ids = list(dict.fromkeys(notice.subject for notice in waking if notice.subject))
        about = f": {', '.join(ids[:_MOST_IDS])}" if ids else ""
        yield Wake(inert(f"Mail for {hook.dialog.name}{about}"))


def settle_bell(hook: HookContext, event: Event) -> None:
    """Clear the wake signal for mail that the last briefing already counted."""
    hook.session.wakes.announced = [_name(notice) for notice in hook.told if notice.wakes]
    if isinstance(event, Prompted) and event.is_typed:
        hook.session.wakes.times = []


def _name(notice: Notice) -> str:
    return f"{notice.key}@{notice.version}"
