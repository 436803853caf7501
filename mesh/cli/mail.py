"""``mesh inbox``, ``mesh send`` and ``mesh handoff``."""

from typing import Annotated

import typer

from mesh.briefing import mailbox
from mesh.briefing.compose import verdicts_on
from mesh.briefing.heard import mark_heard
from mesh.cli.terminal import AsJson, emit, open_workspace, say, warn
from mesh.contracts import send as messages
from mesh.dialogs.caller import identify
from mesh.verifier.queue import start_verifier
from mesh.verifier.trees import Trees
from mesh.workspace import now

Text = Annotated[str, typer.Argument(metavar="TEXT")]


def inbox(as_json: AsJson = False) -> None:
    """Show what awaits this dialog, and the news of the last day.

    Example: mesh inbox
    """
    workspace = open_workspace()
    caller = identify(workspace)
    dialog, trees = caller.dialog(workspace), Trees(workspace)
    notices = mailbox.inbox(workspace, dialog, now())
    mark_heard(workspace, caller, notices)
    items = [
        {
            "id": notice.subject,
            "kind": notice.key.partition(":")[0],
            "text": notice.text
            + (verdicts_on(workspace, notice.file, trees).text if notice.file else ""),
        }
        for notice in notices
    ]
    if as_json:
        emit({"dialog": dialog.name, "items": items})
    else:
        say("\n".join(f"- {item['text']}" for item in items) or f"Nothing awaits {dialog.name}.")


def send(
    to: Annotated[str, typer.Argument(metavar="TO")], text: Text, as_json: AsJson = False
) -> None:
    """Send a message. It waits until a session of that dialog sees it; `all` reaches everyone.

    Example: mesh send api "The coupon column is called discount_code now"
    """
    workspace = open_workspace()
    message = messages.send(workspace, identify(workspace), to, text)
    for doubt in messages.doubts(workspace, message):
        warn(doubt)
    if as_json:
        emit({"message": {"id": message.id, "to": to, "file": message.file}})
    else:
        say(f"Sent {message.id} to {to}.")


def handoff(
    text: Text,
    check: Annotated[str | None, typer.Option(metavar="CMD", help="What proves it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Leave a note that this dialog's next session starts with.

    Example: mesh handoff "Coupons are done, 22 tests pass" --check "pytest -q"
    """
    workspace = open_workspace()
    path = messages.hand_off(workspace, identify(workspace), text, check)
    start_verifier(workspace)
    if as_json:
        emit({"handoff": {"file": str(path)}})
    else:
        say(f"Wrote {path}")
