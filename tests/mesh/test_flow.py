"""Work moves while the person is away, and what stops it is shown."""

import json
import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from mesh.demo.stage import wait_for, write
from mesh.reports.overview import survey
from mesh.workspace import Workspace, now
from tests.stories import FAILING, PASSING, PYTEST, ask, bell, configure, contract, trust, work

READ = {"tool_name": "Read", "tool_input": {"file_path": "/dev/null"}, "tool_response": {}}


def wake(client):
    """Return what the client would be woken with."""
    return client.hook("FileChanged", file_path=str(bell(client)), event="change").stderr


def at_next_tool_call(client):
    return client.hook("PostToolUse", **READ).briefing


def status(stage):
    return stage.mesh("status", "--json").json


def test_only_the_person_gives_a_mandate(stage, web, api):
    docs = stage.start(stage.project("docs"))
    assert api.mesh("trust", "--work-from", "web").exit_code == 2
    stage.mesh("trust", "--work-from", "web", cwd=api.checkout)

    assert "your user wants this carried out" in api.hear(ask(web))
    assert "your user wants" not in api.hear(ask(docs))


def test_an_agent_that_asks_its_user_is_not_sent_back(stage, web, api):
    asked = ask(web)
    api.hear(asked)

    assert api.stop("web wants coupons. Shall I start on that?") == ""

    (need,) = status(stage)["needs"]
    assert need["kind"] == "question"
    assert f'Shall I start on that?" {asked} waits for you' in need["text"]
    api.prompt()
    assert status(stage)["needs"] == []


def test_a_receiver_is_woken_when_ready_with_its_prerequisites_results(stage, web, api):
    docs = stage.start(stage.project("docs"))
    first = ask(web)
    second = ask(web, "docs", "--after", first)
    assert (wake(docs), contract(stage, second)["blocked_by"]) == ("", [first])
    assert "Don't start yet" in docs.prompt()
    assert docs.stop() == ""
    assert [
        c["id"] for c in stage.mesh("contract", "list", "--ready", "--json").json["contracts"]
    ] == [first]

    api.mesh("contract", "done", first, "--note", "The field is called code")

    assert second in wake(docs)
    assert "The field is called code" in docs.prompt()
    assert wake(web) == ""


def test_both_parties_hear_of_a_prerequisite_that_will_not_come(stage, web, api):
    docs = stage.start(stage.project("docs"))
    first = ask(web)
    second = ask(web, "docs", "--after", first)

    api.mesh("contract", "decline", first, "--reason", "not ours")

    for party in (web, docs):
        assert f"prerequisite {first} was declined" in at_next_tool_call(party)
    assert [(need["kind"], need["id"]) for need in status(stage)["needs"]] == [("blocked", second)]
    assert f"{first} isn't done" in docs.mesh("contract", "done", second).stdout
    assert f"{first} isn't done" in web.hear("is done")


@pytest.mark.parametrize("in_worktrees", [True, False])
def test_one_of_several_takers_wins(stage, web, api, in_worktrees):
    places = [stage.worktree(api.checkout, name) if in_worktrees else api.checkout for name in "ab"]
    takers = [api, *map(stage.start, places)]
    asked = ask(web)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda taker: taker.mesh("contract", "accept", asked), takers))

    assert sorted(result.exit_code for result in results) == [0, 2, 2]
    assert all("has taken" in result.stderr for result in results if result.exit_code)


def test_a_reassigned_contract_interrupts_its_former_holder(stage, web, api):
    stage.mesh("join", cwd=stage.project("docs"))
    asked = ask(web)
    api.hear(asked)
    api.mesh("contract", "accept", asked)
    assert api.mesh("contract", "reassign", asked, "--to", "docs").exit_code == 2

    result = web.mesh("contract", "reassign", asked, "--to", "docs")

    assert "docs has no session" in result.stderr
    assert "Stop working on it" in at_next_tool_call(api)
    assert [contract(stage, asked)[key] for key in ("receiver", "status")] == [
        "docs",
        "outstanding",
    ]


def test_a_dialog_keeps_what_it_asked_of_itself(stage, api):
    asked = ask(api, "api")
    stage.start(stage.worktree(api.checkout, "tax"))

    assert api.mesh("contract", "accept", asked).exit_code == 0


def test_a_refutation_reaches_whoever_builds_on_the_claim(stage, web, api):
    configure(stage, 'verify.auto = "off"')
    api.write("test_it.py", FAILING)
    api.mesh("send", "web", f"All tests pass: `{PYTEST}`. Build on it.")
    web.hear("Build on it")

    stage.mesh("verify", cwd=api.checkout)

    assert "Don't build on it" in at_next_tool_call(web)


def test_an_agent_is_not_told_what_its_own_command_printed(stage, web, api):
    trust(web, api)
    api.write("test_it.py", PASSING)
    asked = ask(web, "api", "--check", PYTEST)
    web.mesh("send", "api", "Hello")
    api.mesh("inbox")
    api.write("test_new.py", FAILING)
    assert api.mesh("contract", "done", asked).exit_code == 1
    assert wake(api) == ""

    api.write("test_new.py", PASSING)
    work(api)
    assert api.mesh("contract", "done", asked).exit_code == 0

    assert (wake(api), api.prompt()) == ("", "")
    assert "refuted" not in web.hear("is done")


def test_done_says_so_if_the_giver_cancels_meanwhile(stage, web, api):
    trust(web, api)
    asked = ask(web, "api", "--check", PYTEST)
    gate = stage.root / "go"
    waits = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
    api.write("test_it.py", waits + PASSING)

    with ThreadPoolExecutor() as pool:
        done = pool.submit(api.mesh, "contract", "done", asked)
        wait_for(lambda: contract(stage, asked)["status"] == "delivered", "the delivery")
        web.mesh("contract", "cancel", asked)
        result = done.result()
    gate.touch()

    assert (result.exit_code, "web cancelled it" in result.stderr) == (2, True)


def test_a_permission_prompt_needs_the_person(stage, web, api):
    told = stage.root / "told"
    configure(stage, f"delivery.notify = {json.dumps(['sh', '-c', f'echo $0 >> {told}'])}")
    call = {"tool_name": "Bash", "tool_input": {"command": "npm publish"}}

    assert api.hook("PermissionRequest", **call).stdout == ""

    assert {d["name"]: d["waiting"] for d in status(stage)["dialogs"]}["api"] == "permission"
    wait_for(lambda: told.exists() and "npm publish" in told.read_text(), "the notification")
    line = stage.home.run / f"status-{web.process.pid}"
    wait_for(lambda: line.exists() and "1 waiting for you" in line.read_text(), "the status line")
    api.hook("PostToolUse", **call, tool_response={})
    assert status(stage)["needs"] == []


def test_used_up_wakes_need_the_person(stage, web, api):
    configure(stage, "delivery.wakes_per_hour = 1")
    web.mesh("send", "api", "One")
    assert wake(api)
    api.hook("UserPromptSubmit", prompt="<task-notification>")
    assert status(stage)["needs"] == []

    web.mesh("send", "api", "Two")

    assert [need["kind"] for need in status(stage)["needs"]] == ["wake_limit"]


def test_a_holder_that_has_gone_quiet(stage, web, api):
    asked = ask(web)
    api.mesh("contract", "accept", asked)
    api.stop("I'll get to it.")
    workspace = Workspace(stage.home)
    assert survey(workspace, now()).needs == []

    (need,) = survey(workspace, now() + timedelta(minutes=20)).needs

    assert (need.kind, "I'll get to it." in need.text) == ("quiet", True)


def test_a_worktree_that_is_made_again_is_a_new_job(stage, api):
    old = stage.start(stage.worktree(api.checkout, "job"))
    old.mesh("handoff", "Half done")
    old.kill()
    api.mesh("send", "api@job", "Discard your changes")
    stage.git(api.checkout, "worktree", "remove", str(old.checkout))
    stage.mesh("status")

    briefing = stage.start(stage.worktree(api.checkout, "job")).opening.briefing

    assert briefing.count("meant for an earlier worktree") == 2


def test_a_worktree_answers_to_its_branch(stage, web, api):
    web.mesh("send", "api@tax", "Rates have changed")
    stage.git(api.checkout, "worktree", "add", "-qb", "tax", "../api-work")

    assert "Rates have changed" in stage.start(stage.root / "api-work").opening.briefing


def test_the_log_tells_the_story_and_whose_words_they_were(stage, web, api):
    assert "Others: web." in api.opening.briefing
    stage.mesh("send", "api", "Good morning")
    typed = stage.mesh("contract", "new", "--to", "api", "Coupons", "--json", cwd=web.checkout).json
    heard = api.prompt()
    api.mesh("contract", "done", typed["contract"]["id"])
    api.mesh("handoff", "Refunds are next")

    events = stage.mesh("log", "--dialog", "api", "--json").json["events"]

    assert [event["kind"] for event in events] == ["message", "asked", "done", "handoff"]
    assert [event["text"][:10] for event in events[:2]] == ["the person"] * 2
    assert ("from the person" in heard, "from the user (in web)" in heard) == (True, True)
    assert typed["contract"]["giver"] == "web"
    assert {dialog["name"] for dialog in status(stage)["dialogs"]} == {"api", "web"}


def test_the_person_starts_a_headless_session(stage, web):
    api = stage.project("api")
    stage.mesh("join", cwd=api)
    write(stage.root / "bin/claude", '#!/bin/sh\necho "$1" > started\n').chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}{os.pathsep}{stage.environ['PATH']}"
    stage.environ.pop("TMUX", None)
    assert web.mesh("start", "api").exit_code == 2

    assert stage.mesh("start", "api").exit_code == 0

    wait_for(lambda: (api / "started").exists() and (api / "started").read_text() == "-p\n", "it")


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux isn't installed")
def test_a_new_worktree_is_made_and_started_as_the_giver_is_told(stage, web, api):
    told = web.mesh("contract", "new", "--to", "api@tax", "Add tax").stderr
    (start,) = re.findall(r"`(mesh start [^`]+)`", told)
    script = '#!/bin/sh\necho "$CLAUDE_CONFIG_DIR" > started\n'
    write(stage.root / "bin/claude", script).chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}{os.pathsep}{stage.environ['PATH']}"
    started = stage.root / "api-tax/started"

    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-S", f"{folder}/socket", "-f", os.devnull]
        elsewhere = {"CLAUDE_CONFIG_DIR": str(stage.root / "elsewhere")}
        stage.run([*tmux, "new-session", "-d", "cat"], stage.root, elsewhere)
        stage.environ["TMUX"] = f"{folder}/socket,0,0"
        try:
            assert "tmux window" in stage.mesh(*start.split()[1:]).stdout
            wait_for(lambda: started.exists() and started.read_text(), "the session")
        finally:
            stage.run([*tmux, "kill-server"], stage.root)

    assert started.read_text() == f"{stage.claude}\n"


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_worktree_is_told_how_to_get_its_prerequisites_work(stage, web, api, is_committed):
    one, two = (stage.start(stage.worktree(api.checkout, name)) for name in ("one", "two"))
    first = ask(web, "api@one")
    ask(web, "api@two", "--after", first)
    one.write("mul.py", "")
    if is_committed:
        stage.git(one.checkout, "add", "-A")
        stage.git(one.checkout, "commit", "-qm", "Mul")
    one.mesh("contract", "done", first)

    heard = two.hear("Its prerequisite")

    if is_committed:
        two.bash(re.search(r"`(git merge \w+)`", heard)[1])
        assert (two.checkout / "mul.py").exists()
    else:
        assert f"left uncommitted in {one.checkout}" in heard


def test_a_request_that_nobody_answers_needs_the_person(stage, web, api):
    for name in ("docs", "later"):
        stage.mesh("join", cwd=stage.project(name))
    stage.mesh("trust", "--work-from", "web", cwd=stage.root / "docs")
    ignored, unseen = ask(web), ask(web, "docs")
    ask(web, "later")
    ask(web, "docs", "--after", ignored)
    api.hear(ignored)
    api.stop()
    api.stop("That is not for me to decide.")
    workspace = Workspace(stage.home)
    assert survey(workspace, now()).needs == []

    needs = {need.id: need.text for need in survey(workspace, now() + timedelta(minutes=20)).needs}

    assert needs.keys() == {ignored, unseen}
    assert "not for me to decide" in needs[ignored]
    assert "`mesh start docs`" in needs[unseen]


def test_each_party_hears_what_it_needs_about_a_check(stage, web, api):
    trust(web, api)
    api.write("test_it.py", PASSING)
    asked = ask(web, "api", "--check", PYTEST, "--strict")
    assert "must fail when your code is disabled" in api.hear(asked)
    assert "unverified" not in api.mesh("contract", "accept", asked).stdout
    assert f"run `mesh contract done {asked}` again" in api.mesh("contract", "done", asked).stdout
    assert api.mesh("contract", "done", asked, "--untested", "It is all there").exit_code == 3

    web.mesh("contract", "reopen", asked)

    assert "passes already" not in web.mesh("inbox").stdout


def test_a_holder_whose_turn_never_ended_goes_quiet_too(stage, web, api):
    asked = ask(web)
    api.hear(asked)
    api.mesh("contract", "accept", asked)
    workspace = Workspace(stage.home)

    assert survey(workspace, now() + timedelta(minutes=20)).needs == []
    assert [need.kind for need in survey(workspace, now() + timedelta(hours=1)).needs] == ["quiet"]
