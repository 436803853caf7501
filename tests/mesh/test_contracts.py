import json
import os
import sys

import pytest

from mesh.demo.stage import wait_for, write
from tests.stories import (
    FAILING,
    PASSING,
    PYTEST,
    ask,
    configure,
    contract,
    opening,
    record,
    trust,
    work,
)


def test_the_giver_can_tell_sent_from_shown_and_accepted(stage, web):
    project = stage.project("api")
    stage.mesh("join", cwd=project)
    asked = ask(web)
    assert contract(stage, asked)["delivery"] == "sent"

    api = stage.start(project)
    assert asked in api.opening.briefing
    wait_for(lambda: contract(stage, asked)["delivery"] == "shown", "the receipt")

    api.mesh("contract", "accept", asked)
    assert contract(stage, asked)["delivery"] == "accepted"
    assert "api accepted it" in web.prompt()
    assert api.mesh("contract", "done", asked).exit_code == 0
    assert "is done" in web.prompt()
    status = stage.mesh("status", "--json").json
    assert 0 < status["median_seconds_to_first_sight"] < status["median_seconds_to_close"]


def test_a_contract_stays_open_when_its_check_fails(stage, web, api):
    trust(web, api)
    asked = ask(web, "api", "--check", PYTEST)
    api.write("test_it.py", FAILING)

    done = api.mesh("contract", "done", asked)

    assert (done.exit_code, contract(stage, asked)["status"]) == (1, "outstanding")
    assert "assert 1 == 2" in done.stdout
    assert "refuted" in web.prompt()


def test_a_written_consumed_closes_only_once_the_check_has_passed(stage, web, api):
    trust(web, api)
    api.write("test_it.py", PASSING)
    asked = ask(web, "api", "--check", PYTEST, "--min-passed", "1")
    work(api)

    api.write(api.memory / "done.md", record(asked, status="consumed"))

    assert "Proof: proved by" in web.hear('coupon" is done')
    api.write("test_it.py", FAILING)
    assert contract(stage, asked)["status"] == "consumed"


def test_a_check_waits_until_both_projects_are_trusted(stage, web, api):
    trust(api)
    api.write("test_it.py", f"open({str(stage.root / 'ran')!r}, 'w')\n{PASSING}")
    asked = ask(web, "api", "--check", PYTEST)
    work(api)

    done = api.mesh("contract", "done", asked, "--json")

    assert (done.exit_code, done.json["contract"]["status"]) == (3, "delivered")
    assert f"`mesh trust` in {web.checkout}" in stage.mesh("status").stdout
    assert not (stage.root / "ran").exists()
    trust(web)
    wait_for(lambda: contract(stage, asked)["status"] == "consumed", "the check to run")


def test_the_giver_is_told_when_the_named_tests_were_changed(stage, web, api):
    trust(web, api)
    api.write("tests/test_a.py", FAILING)
    api.write("tests/test_b.py", FAILING)
    asked = ask(web, "api", "--check", f"{PYTEST} tests")
    api.write("tests/test_a.py", PASSING)
    (api.checkout / "tests/test_b.py").unlink()

    api.mesh("contract", "done", asked)

    assert "tests/test_a.py (changed), tests/test_b.py (removed)" in web.prompt()


def test_only_the_giver_or_the_person_extends_and_cancels(stage, web, api):
    asked = ask(web)
    before = contract(stage, asked)["deadline"]

    assert api.mesh("contract", "extend", asked, "--due", "9d").exit_code == 2
    assert api.mesh("contract", "cancel", asked).exit_code == 2

    heard = web.prompt()
    assert "api tried to change its deadline" in heard
    assert "api tried to cancel it" in heard
    assert contract(stage, asked)["deadline"] == before
    assert asked in api.prompt()
    assert web.mesh("contract", "extend", asked, "--due", "9d").exit_code == 0
    assert "due in 9d" in api.prompt()
    assert stage.mesh("contract", "cancel", asked, cwd=api.checkout).exit_code == 0
    assert "the person cancelled it" in api.prompt()
    assert stage.mesh("contract", "list", "--json").json["contracts"] == []
    assert len(stage.mesh("contract", "list", "--all", "--json").json["contracts"]) == 1


def test_the_giver_hears_why_it_was_declined(web, api):
    api.mesh("contract", "decline", ask(web), "--reason", "billing owns coupons")

    assert "api declined it: billing owns coupons" in web.prompt()


def test_a_deadline_escalates_from_the_receiver_to_everyone(stage, web, api):
    told = stage.root / "told"
    script = f"import sys; open({str(told)!r}, 'a').write(sys.argv[1] + '\\n')"
    configure(stage, f"delivery.notify = {json.dumps([sys.executable, '-c', script])}")
    asked = ask(web, due="30m", text="$(touch gotcha)")
    write(
        web.memory / "near.md",
        opening(issued_at="2020-01-01", deadline=contract(stage, asked)["deadline"]),
    )

    assert "DUE SOON cnt_1" in api.prompt()
    assert web.prompt() == ""
    assert stage.mesh("status", "--check").exit_code == 0

    web.mesh("contract", "extend", asked, "--due", "0s")

    for party in (web, api):
        answer = party.hook("UserPromptSubmit", prompt="continue")
        assert "OVERDUE" in answer.briefing
        assert asked in answer.json["systemMessage"]
    assert stage.mesh("status", "--check").exit_code == 1
    (line,) = wait_for(
        lambda: told.exists() and told.read_text().splitlines(), "the notify command"
    )
    assert line.endswith("$(touch gotcha)")


def test_stop_reminds_once_of_a_contract_that_was_seen_and_not_answered(web, api):
    asked, accepted = ask(web), ask(web)
    assert api.stop() == ""
    api.prompt()
    api.mesh("contract", "accept", accepted)

    reminder = api.stop()

    assert asked in reminder
    assert accepted not in reminder
    assert api.stop() == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("show", "cnt_nothing"), 'no contract "cnt_nothing"'),
        (("new", "--to", "api", "--due", "next friday", "x"), '"next friday"'),
        (("new", "--to", "api", "--due", "2h", " "), "empty"),
        (("new", "--to", "api", "--due", "2h", "--after", "cnt_no", "x"), "cnt_no"),
        (("new", "--to", "api", "--due", "2h", "--min-passed", "3", "x"), "needs --check"),
        (("new", "--due", "2h", "x"), "--to"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(stage, arguments, cause):
    result = stage.mesh("contract", *arguments, "--json", cwd=stage.project("web"))

    assert (result.exit_code, result.json["error"]["code"]) == (2, "bad_input")
    assert cause in result.json["error"]["message"]
    assert list(stage.claude.rglob("*.md")) == []


def test_a_broken_note_is_a_problem_for_its_author_and_hides_no_other(stage, web, api):
    broken = write(web.memory / "broken.md", "---\nname: a\ntags: [a\n---\n")
    write(web.memory / "old" / "FEEDBACK_request.md", opening())

    listed = stage.mesh("contract", "list", "--json").json

    assert [row["id"] for row in listed["contracts"]] == ["cnt_1"]
    assert [(p["file"], p["line"]) for p in listed["problems"]] == [(str(broken), 3)]
    assert "broken.md:3" in web.prompt()
    assert "broken.md" not in api.prompt()


def test_the_graph_comes_in_four_formats(stage, web, api):
    first = ask(web, due="0s")
    second = ask(api, "web", "--after", first)

    graph = stage.mesh("graph", "--format", "json").json

    assert (graph["cycles"], graph["edges"][0]["blocks"]) == ([["api", "web"]], [second])
    for form, mark in (
        ("text", "waiting on each other"),
        ("mermaid", "d1 -->"),
        ("dot", "d1 -> d0"),
    ):
        assert mark in stage.mesh("graph", "--format", form).stdout


def test_real_nautilus_compass_files_are_read_unedited(stage, test_data):
    peer = test_data / "peers" / "nautilus-compass"
    compass, v5 = stage.project("nautilus-compass"), stage.project("nautilus-v5")
    for note in (peer / "handoffs").iterdir():
        (compass / note.name).write_bytes(note.read_bytes())
    request = next((peer / "contract-excerpts").glob("*.md"))
    write(stage.memory(compass) / request.name, request.read_text(encoding="utf-8"))
    stage.mesh("join", cwd=compass)

    assert stage.start(v5).opening.briefing.count("from nautilus-compass") == 2
    assert (
        "OVERDUE contract cnt_compass_soul_sub_a1"
        in stage.start(stage.project("platform-soul")).opening.briefing
    )


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/outstanding/cancelled/ {folder}/contract_*.md",
        "cd {folder} && sed -i s/outstanding/cancelled/ *",
        "cp cancel.md {folder}/",
    ],
)
def test_a_shell_edit_in_the_givers_folder_is_still_the_receivers_word(stage, web, api, command):
    asked = ask(web)
    write(api.checkout / "cancel.md", record(asked, status="cancelled"))

    api.bash(command.format(folder=web.memory))

    assert "api tried to cancel it" in web.prompt()
    assert contract(stage, asked)["status"] == "outstanding"


def test_the_person_answers_from_any_folder_without_making_it_a_dialog(stage, web, api):
    write(web.memory / "request.md", opening(status="expired"))

    assert stage.mesh("contract", "done", "cnt_1").exit_code == 0

    assert contract(stage, "cnt_1")["status"] == "consumed"
    assert stage.mesh("graph", "--json").json["nodes"] == ["api", "web"]


def test_the_giver_is_warned_at_once_of_what_stands_in_the_way(stage, web, api):
    stage.mesh("forget", "api")

    result = web.mesh("contract", "new", "--to", "api", "--due", "2h", "--check", PYTEST, "x")

    assert "api was forgotten" in result.stderr
    assert f"`mesh trust` in {web.checkout}" in result.stderr


def test_the_starting_point_is_remembered_after_a_kill_in_mid_reconcile(stage):
    web, api = stage.project("web"), stage.project("api", {"test_a.py": FAILING})
    for project in (web, api):
        stage.mesh("join", cwd=project)
    write(stage.memory(web) / "ask.md", opening(check=f"{PYTEST} test_a.py"))
    stage.mesh("status")
    (journal,) = stage.home.journal.iterdir()
    *earlier, baseline = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(earlier))

    stage.mesh("status")

    again = json.loads(journal.read_bytes().splitlines()[-1])
    assert again["snapshot"] == json.loads(baseline)["snapshot"] is not None


def test_done_judges_the_checkout_in_which_it_was_said(stage):
    test = "import calc\ndef test_it():\n    assert calc.X\n"
    shop = stage.start(stage.project("shop", {"calc.py": "X = 1\n", "test_it.py": test}))
    trust(shop)
    worktree = stage.worktree(shop.checkout, "tax")
    stage.mesh("join", cwd=worktree)
    wanted = ask(shop, "shop", "--check", PYTEST)
    write(shop.checkout / "calc.py", "X = 0\n")
    write(worktree / "calc.py", "X = 2\n")

    assert shop.mesh("contract", "done", wanted).exit_code == 1


def test_a_session_that_says_done_in_a_worktree_delivers_that_worktree(stage, web, api):
    wanted = ask(web)
    worktree = stage.worktree(api.checkout, "tax")
    write(worktree / "tax.py", "RATE = 19\n")

    assert stage.run(["mesh", "contract", "done", wanted], worktree, api.environ).exit_code == 0
    assert contract(stage, wanted)["changed_files"] == ["tax.py"]


@pytest.mark.parametrize("verb", ["accept", "decline", "done"])
def test_a_worktree_can_answer_with_its_first_command(stage, web, api, verb):
    worktree = stage.worktree(api.checkout, "tax")
    wanted = ask(web, "api@tax")

    answer = stage.run(["mesh", "contract", verb, wanted], worktree, {"CLAUDECODE": "1"})

    assert answer.exit_code == 0, answer
    assert not any(event["refused"] for event in contract(stage, wanted)["history"])


def test_text_that_is_not_utf8_leaves_no_note_that_we_cannot_read(stage, web, api):
    latin = os.fsdecode(b"caf\xe9")
    for refused in (
        ("contract", "new", "--to", "api", latin),
        ("contract", "new", "--to", latin, "menu"),
        ("contract", "new", "--to", "api", "--check", f"pytest {latin}", "menu"),
        ("send", "api", latin),
        ("handoff", latin),
    ):
        result = web.mesh(*refused)
        assert (result.exit_code, "isn't UTF-8" in result.stderr) == (2, True), result
    assert list(web.memory.glob("*.md")) == []

    wanted = ask(web)
    assert api.mesh("contract", "decline", wanted, "--reason", latin).exit_code == 0
    assert stage.mesh("contract", "list", "--json").json["problems"] == []


@pytest.mark.parametrize("file", ["~nouser/x", "loop", "x" * 5000, "."], ids=lambda file: file[:9])
def test_a_given_test_that_is_no_file_is_bad_input(web, file):
    (web.checkout / "loop").symlink_to("loop")

    result = web.mesh("contract", "new", "--to", "api", "--check", PYTEST, "--test", file, "menu")

    assert result.exit_code == 2, result
