"""Who gets which mail."""

from datetime import UTC, datetime

import pytest

from scanner.dialogs.addresses import read_address
from scanner.dialogs.directory import Dialog, Directory
from scanner.dialogs.messages import Message, route


def dialog(name, group=None):
    project = name.partition("@")[0]
    return Dialog(
        id=f"dlg_{name}",
        name=name,
        checkout=f"/code/{name}",
        project=f"/code/{project}",
        memory=(f"/memory/{project}",),
        joined="2026-01-01T00:00:00+00:00",
        group=group,
    )


DIRECTORY = Directory([*map(dialog, ("web", "api", "api@tax")), dialog("bank", group="client")])


def routed(file, fields, folder="web", writer=None):
    address = read_address(file, fields)
    written = datetime.now(UTC)
    message = Message("msg_1", file, f"/memory/{folder}", address, "Hi", written, writer)
    found = route(message, DIRECTORY)
    return found.sender, sorted(reader.name for reader in found.readers)


@pytest.mark.parametrize(
    ("to", "readers"),
    [
        ("api", ["api", "api@tax"]),
        ("api@tax", ["api@tax"]),
        ("all", ["api", "api@tax"]),
        ("bank", []),
        ("nobody", []),
    ],
)
def test_a_name_reaches_its_worktrees_and_no_other_group(to, readers):
    assert routed("_OUTBOUND_note.md", {"to": to}) == ("web", readers)


def test_the_session_that_wrote_it_goes_before_the_name_in_it():
    fields = {"from": "web", "to": "api"}

    assert routed("_OUTBOUND_note.md", fields, "api", "dlg_api@tax") == ("api@tax", ["api"])


def test_a_note_that_its_receiver_filed_is_from_whom_it_names():
    assert routed("_INBOUND_FROM_API_20260101.md", {}, "web", "dlg_web") == ("api", ["web"])
