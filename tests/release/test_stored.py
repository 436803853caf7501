"""The second promise: what a release stored opens whole."""

import base64
import json
from datetime import datetime

import pytest

from mesh.briefing import mailbox
from mesh.demo.stage import Stage, write
from mesh.workspace import Workspace
from mesh.workspace.sealed import sealed_tests_of
from tests.release.storing import STORED, places, reports
from tests.release.story import SEALED_TEST

# Prose may be reworded, and some of it tells how long ago something was.
_PROSE = {"action", "directive", "message", "reason", "text", "what"}
_NEWS = {"message", "step"}
_INBOX = "api: inbox"


@pytest.fixture(params=sorted(path.name for path in STORED.glob("*.json")))
def stored(request, tmp_path):
    stage = Stage(tmp_path)
    stage.environ["TZ"] = "UTC"
    text = (STORED / request.param).read_text(encoding="utf-8")
    for name, path in places(stage).items():
        text = text.replace(name, path)
    fixture = json.loads(text)
    for name, content in fixture["files"].items():
        write(stage.root / name, content)
    for name, content in fixture.get("base64", {}).items():
        write(stage.root / name, "").write_bytes(base64.b64decode(content))
    for project in {name.partition("/")[0] for name in fixture["files"]} - {"home"}:
        stage.project(project)
    yield stage, fixture["reports"]
    stage.close()


def facts(value, path=()):
    if isinstance(value, dict):
        for key in value.keys() - _PROSE:
            yield from facts(value[key], (*path, key))
    elif isinstance(value, list):
        yield path, len(value)
        for index, item in enumerate(value):
            yield from facts(item, (*path, index))
    else:
        yield path, value


def test_every_report_says_what_it_said_then(stored):
    stage, then = stored
    del then[_INBOX]["items"]

    assert set(facts(then)) - set(facts(reports(stage, then))) == set()
    assert Workspace(stage.home).journal.problems == []


def test_the_inbox_holds_what_it_held_then(stored):
    """News that was read leaves the inbox after a day, so we ask with the clock of then."""
    stage, then = stored
    journal = (stage.home.journal / "laptop.jsonl").read_text(encoding="utf-8")
    stored_at = datetime.fromisoformat(json.loads(journal.splitlines()[-1])["at"])
    expected = [(item["kind"], item["id"]) for item in then[_INBOX]["items"]]

    today = [(item["kind"], item["id"]) for item in reports(stage, [_INBOX])[_INBOX]["items"]]
    workspace = Workspace(stage.home)
    notices = mailbox.inbox(workspace, workspace.state.directory.require("api"), stored_at)

    assert [(notice.key.partition(":")[0], notice.subject) for notice in notices] == expected
    assert today == [item for item in expected if item in today]
    assert [item for item in expected if item not in today and item[0] not in _NEWS] == []


def test_settings_trust_and_silences_still_hold(stored):
    stage, _ = stored

    status = stage.mesh("status", "--json").json
    settings = {
        row["name"]: row["value"] for row in stage.mesh("config", "--json").json["settings"]
    }

    dialogs = [d for d in status["dialogs"] if not d["name"].startswith("shop")]
    contracts = [c for c in status["contracts"] if c["giver"] != "shop"]
    assert {d["name"]: d["trusted"] for d in dialogs} == {"api": True, "web": True}
    assert [c["overdue"] for c in contracts] == [True, False, False]
    assert "overdue" not in {need["kind"] for need in status["needs"]}
    assert (settings["verify.auto"], settings["briefing.characters"]) == ("off", 3000)


@pytest.mark.parametrize("stored", ["0.3.0.json"], indirect=True)
def test_grants_and_sealed_tests_still_hold(stored):
    stage, _ = stored
    state = Workspace(stage.home).state

    [disputed] = state.sealed_contracts()
    [grant] = state.evidence.grants.values()

    assert [test.text for test in sealed_tests_of(stage.home, disputed)] == [SEALED_TEST]
    assert (grant.workers, grant.land) == (2, True)


def test_its_hooks_can_be_updated_and_its_rules_are_enforced(stored):
    stage, _ = stored
    call = {"tool_name": "Bash", "tool_input": {"command": "npm publish"}}

    stage.mesh("install")
    answer = stage.start(stage.root / "web").hook("PreToolUse", **call).json
    stage.mesh("uninstall")

    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert not (stage.claude / "settings.json").exists()
