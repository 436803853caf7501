from datetime import UTC, datetime

import pytest

from scanner.dialogs.addresses import read_address
from scanner.dialogs.directory import Dialog, Directory
from scanner.dialogs.messages import Message, route

NAMES = ("web", "api", "v5", "core", "platform-soul")
DIRECTORY = Directory(Dialog(n, n, f"/{n}", f"/{n}", "", memory=(f"/memory/{n}",)) for n in NAMES)


def routed(name, **fields):
    address = read_address(name, fields)
    return route(Message("m", name, "/memory/web", address, "x", datetime.now(UTC)), DIRECTORY)


@pytest.mark.parametrize(
    ("name", "sender", "readers"),
    [
        ("inbound_from_api_dialog_20260602_schema.md", "api", ["web"]),
        ("inbound_from_api_schema_change.md", "api", ["web"]),
        ("outbound_to_api_2026-06-02_core.md", "web", ["api"]),
        ("outbound_to_api_core_changes.md", "web", ["api"]),
        ("INBOUND_TO_API_urgent.MD", "web", ["api"]),
        ("outbound_from_core_to_api_20260602.md", "core", ["api"]),
        ("_OUTBOUND_FROM_WEB_TO_PLATFORM_SOUL_20260721_1930_x.md", "web", ["platform-soul"]),
        ("_OUTBOUND_FROM_WEB_TO_V5_CORE_20260721_x.md", "web", ["v5", "core"]),
        ("_OUTBOUND_FROM_WEB_TO_ALL_20260721_x.md", "web", list(NAMES[1:])),
        ("_OUTBOUND_FROM_WEB_BROADCAST_20260721_x.md", "web", list(NAMES[1:])),
        ("_INBOUND_FROM_V5_20260721_reply_to_api.md", "v5", ["web"]),
    ],
)
def test_a_file_name_says_who_writes_to_whom(name, sender, readers):
    found = routed(name)

    assert (found.sender, [reader.name for reader in found.readers]) == (sender, readers)
    assert found.unknown is None


def test_target_repo_stands_in_for_a_name_that_matches_nobody():
    assert (
        routed("_OUTBOUND_FROM_WEB_TO_X_20260721_x.md", target_repo="api").readers[0].name == "api"
    )


def test_a_party_that_matches_nobody_is_named():
    assert routed("outbound_to_billing_20260602_x.md").unknown == "billing"


@pytest.mark.parametrize(
    ("to", "readers", "unknown"),
    [
        ("api_admin", [], "api-admin"),
        ("Platform_Soul", ["platform-soul"], None),
        ("api, core", ["api", "core"], None),
        (["api", "billing"], ["api"], "billing"),
    ],
)
def test_each_name_in_the_frontmatter_is_one_whole_party(to, readers, unknown):
    found = routed("outbound_20260602.md", to=to)

    assert ([reader.name for reader in found.readers], found.unknown) == (readers, unknown)
