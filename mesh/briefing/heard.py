"""What a command has just told an agent isn't told to it again in a briefing."""

from collections.abc import Iterable

from mesh.briefing.contract_news import news_of
from mesh.briefing.notices import Notice
from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract
from scanner.journal.records import Shown


def mark_heard(workspace: Workspace, caller: Caller, notices: Iterable[Notice]) -> None:
    session = caller.session
    items = {notice.key: notice.version for notice in notices}
    if session and items and not session.is_delegating:
        workspace.record(Shown(session=session.id, dialog=session.dialog, items=items))


def mark_news_heard(workspace: Workspace, caller: Caller, contract: Contract) -> None:
    if caller.session and (dialog := caller.known_dialog(workspace)):
        news = news_of(workspace, contract, dialog, now())
        mark_heard(workspace, caller, (one for one in news if not one.key.startswith("setback:")))
