"""A dialog's notices, and which of them one session has yet to hear."""

from dataclasses import replace
from datetime import datetime, timedelta

from mesh.briefing import note_notices
from mesh.briefing.contract_notices import contract_notices, warning_time
from mesh.briefing.merge_notices import merge_notices
from mesh.briefing.notices import Notice
from mesh.briefing.turn_notices import turn_notices
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.journal.deliveries import Context, Deliveries

_LONGEST_QUIET = timedelta(seconds=30)


def notices_for(workspace: Workspace, dialog: Dialog, now: datetime, trees: Trees) -> list[Notice]:
    """Return everything that stands for ``dialog`` and has not been silenced."""
    found = [
        *note_notices.refutations(workspace, dialog, trees),
        *turn_notices(workspace, dialog, trees),
        *contract_notices(workspace, dialog, now),
        *merge_notices(workspace, dialog),
        *note_notices.messages(workspace, dialog, now),
        *note_notices.problems(workspace, dialog),
    ]
    deliveries = workspace.state.deliveries
    return [
        _after_snooze(notice, deliveries, dialog)
        for notice in found
        if not (notice.subject and deliveries.is_silenced(notice.subject, dialog.id, now))
    ]


def _after_snooze(notice: Notice, deliveries: Deliveries, dialog: Dialog) -> Notice:
    """Give a notice a new version once its snooze has ended.

    What was snoozed comes back, but not the past steps of a contract.
    """
    end = deliveries.last_snooze(notice.subject, dialog.id) if notice.subject else None
    if end is None or notice.key.startswith("step:"):
        return notice
    return replace(notice, version=f"{notice.version}+{end.timestamp():.0f}")


def is_unheard(workspace: Workspace, notice: Notice, dialog: Dialog, context: Context) -> bool:
    if context.shown.get(notice.key) == notice.version:
        return False
    sight = workspace.state.deliveries.sight_of(notice.key, notice.version, dialog.id)
    if sight is None or sight >= context.began:
        return True
    return not (notice.is_news or (notice.has_lapsed and notice.has_lapsed()))


def inbox(workspace: Workspace, dialog: Dialog, now: datetime) -> list[Notice]:
    """Return what stands, what is new, and the news of the last day."""
    trees, context = Trees(workspace), Context(now - timedelta(days=1))
    found = [
        *notices_for(workspace, dialog, now, trees),
        *note_notices.handoff(workspace, dialog, now),
    ]
    unheard = [notice for notice in found if is_unheard(workspace, notice, dialog, context)]
    return sorted(unheard, key=lambda notice: notice.rank)


class Mailbox:
    """Remembers that there was nothing to say, so that a prompt costs only what changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._quiet: tuple[object, datetime, datetime] | None = None
        self.old_news: dict[str, str] = {}
        """What an earlier session heard and this one needn't, so that it is tested only once."""
        self._old_news_of: tuple[str, datetime] | None = None

    def is_unheard(self, notice: Notice, dialog: Dialog, context: Context) -> bool:
        if self._old_news_of != (dialog.id, context.began):
            self._old_news_of, self.old_news = (dialog.id, context.began), {}
        if notice.version in (context.shown.get(notice.key), self.old_news.get(notice.key)):
            return False
        if is_unheard(self._workspace, notice, dialog, context):
            return True
        self.old_news[notice.key] = notice.version
        return False

    def unheard(
        self, dialog: Dialog, context: Context, now: datetime, trees: Trees
    ) -> list[Notice]:
        workspace = self._workspace
        world = (workspace.state.revision, workspace.catalog.cursor(), dialog.id, context.began)
        if self._quiet and self._quiet[0] == world and self._quiet[1] <= now < self._quiet[2]:
            return []
        found = notices_for(workspace, dialog, now, trees)
        unheard = [notice for notice in found if self.is_unheard(notice, dialog, context)]
        self._quiet = None if unheard else (world, now, self.next_change(dialog, now))
        return unheard

    def next_change(self, dialog: Dialog, now: datetime) -> datetime:
        """Return when time alone could next give ``dialog`` something to hear."""
        workspace = self._workspace
        near = timedelta(minutes=workspace.settings.delivery.near_minutes)
        live = [contract for contract in workspace.state.contracts_near(dialog) if contract.is_open]
        moments = [moment for c in live for moment in (c.deadline, warning_time(c, near))]
        moments += workspace.state.deliveries.snooze_ends()
        return min([now + _LONGEST_QUIET, *(m for m in moments if m and m >= now)])
