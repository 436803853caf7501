"""The status line, run as the client runs it."""

import json

import pytest

from mesh.demo.stage import wait_for
from tests.stories import FAILING, PASSING, PYTEST, ask, trust


@pytest.fixture
def line_of(stage):
    stage.mesh("install", "--statusline")
    settings = json.loads((stage.claude / "settings.json").read_bytes())

    def line_of(client):
        event = json.dumps({"session_id": client.session, "cwd": str(client.checkout)})
        result = stage.run(["sh", "-c", settings["statusLine"]["command"]], stage.root, stdin=event)
        assert (result.exit_code, result.stderr) == (0, "")
        return result.stdout.rstrip("\n")

    return line_of


@pytest.fixture
def comes_to(line_of):
    return lambda client, line: wait_for(lambda: line_of(client) == line, line)


def test_each_session_sees_its_own_side_of_a_contract(stage, web, api, comes_to):
    assert comes_to(api, "mesh api")

    asked = ask(web, due="3d")
    assert comes_to(api, "mesh api · 1 unread · owes 1 (due in 3d)")
    assert comes_to(web, "mesh web · awaits 1")

    api.prompt()
    assert comes_to(api, "mesh api · owes 1 (due in 3d)")

    stage.mesh("dismiss", asked)
    assert comes_to(api, "mesh api")
    stage.mesh("pause")
    assert comes_to(api, "mesh api · paused")


def test_a_deadline_passes_with_nothing_else_happening(web, api, comes_to):
    ask(web, due="2s")

    assert comes_to(api, "mesh api · 1 overdue · 1 unread · owes 1")


def test_a_refuted_claim_shows_until_it_is_mended(api, comes_to):
    trust(api)
    api.write("test_it.py", FAILING)
    api.write(api.memory / "handoff.md", f"1 test GREEN: `{PYTEST}`\n")
    api.hear("refuted")
    assert comes_to(api, "mesh api · 1 refuted")

    api.write("test_it.py", PASSING)
    api.mesh("verify")
    assert comes_to(api, "mesh api")


def test_it_follows_the_session_through_clear(api, comes_to):
    api.session = "after-clear"
    api.hook("SessionStart", source="clear")

    assert comes_to(api, "mesh api")


def test_with_no_sidecar_nothing_stale_shows_but_the_command_still_answers(
    stage, web, api, line_of, comes_to
):
    assert comes_to(web, "mesh web")
    stage.mesh("stop")
    ask(web)

    assert comes_to(web, "")
    assert stage.mesh("statusline", cwd=web.checkout).stdout == "mesh web · awaits 1\n"
    assert stage.mesh("statusline", stdin="garbage").stdout == ""


def test_the_file_goes_with_the_client(stage, api, comes_to):
    assert comes_to(api, "mesh api")

    api.kill()

    assert wait_for(lambda: not list(stage.home.run.glob("status-*")), "the file to go")
