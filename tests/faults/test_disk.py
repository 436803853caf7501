import random
import shutil

import pytest

from mesh.demo.stage import write
from tests.stories import PASSING, PYTEST, ask, contract, opening, trust, work


def test_a_full_disk_is_named_blocks_no_prompt_and_loses_no_mail(
    stage, machine, logged_failures, web, api
):
    before = ask(web)
    machine.set("full")

    write(web.memory / "request.md", opening("cnt_during"))
    heard = api.prompt()
    refused = web.mesh("send", "api", "this one can't be written")
    newcomer = stage.start(api.checkout)

    assert before in heard
    assert api.prompt() == ""
    assert refused.exit_code == 4
    assert "space" in refused.stderr or "disk is full" in refused.stderr
    assert newcomer.opening.exit_code == 0
    machine.mend("full")
    api.hear("cnt_during")
    assert before in newcomer.opening.briefing + newcomer.hear("cnt_during")
    assert stage.mesh("contract", "list", "--json").json["problems"] == []


def test_each_command_that_a_full_disk_stops_says_where_and_an_approval_can_be_made_again(
    stage, machine, logged_failures, api
):
    proposal = api.mesh("memory", "propose", "Job 1 runs on queue q1x", "--json")
    approve = ("memory", "approve", proposal.json["candidates"][0]["id"])
    machine.set("full")

    refusals = [stage.mesh(*command, cwd=api.checkout) for command in (approve, ["pause"])]
    stage.mesh("stop")
    refusals.append(stage.mesh("status"))

    for refusal in refusals:
        assert (refusal.exit_code, str(stage.root) in refusal.stderr) == (4, True), refusal
        assert "space" in refusal.stderr or "disk is full" in refusal.stderr
    machine.mend("full")
    assert stage.mesh(*approve, cwd=api.checkout).exit_code == 0
    assert stage.mesh("memory", "verify", cwd=api.checkout).exit_code == 0


@pytest.mark.parametrize("closed", ["", "deep"])
def test_a_folder_that_may_not_be_read_is_a_problem_until_it_may(stage, ordinary_user, closed):
    memory = stage.memory(stage.project("web"))
    write(memory / "deep/request.md", opening())

    (memory / closed).chmod(0)
    (problem,) = stage.mesh("contract", "list", "--json").json["problems"]
    (memory / closed).chmod(0o700)

    assert problem["file"] == str(memory / closed)
    assert "can't read the folder" in problem["message"]
    listed = stage.mesh("contract", "list", "--json").json
    assert [contract["id"] for contract in listed["contracts"]] == ["cnt_1"]
    assert problem not in listed["problems"]


def test_a_read_only_state_folder_blocks_no_prompt_and_loses_no_mail(
    stage, ordinary_user, logged_failures, web, api
):
    before = ask(web)
    stage.run(["chmod", "-R", "a-w", str(stage.home.root)], stage.root)

    write(web.memory / "request.md", opening("cnt_during"))
    heard = api.prompt()
    refused = web.mesh("send", "api", "this one can't be written")
    newcomer = stage.start(api.checkout)

    assert before in heard
    assert (refused.exit_code, str(stage.home.root) in refused.stderr) == (4, True)
    assert newcomer.opening.exit_code == 0
    stage.run(["chmod", "-R", "u+w", str(stage.home.root)], stage.root)
    if "cnt_during" not in heard:
        api.hear("cnt_during")
    assert contract(stage, "cnt_during")["status"] == "outstanding"


def test_a_torn_journal_keeps_the_records_on_both_sides(stage, web, api):
    before = ask(web)
    (journal,) = stage.home.journal.iterdir()
    with journal.open("ab") as file:
        file.write(b'{"v": 1, "kind": "step", "contr')

    after = ask(web)

    assert before in api.hear(after)
    assert "torn" in stage.mesh("status").stdout


def delete(cache):
    shutil.rmtree(cache, ignore_errors=True)


def files_in(cache):
    """Leave out links: those of a kept copy's environment lead to the installed libraries."""
    return [path for path in cache.rglob("*") if path.is_file() and not path.is_symlink()]


def fill_with_garbage(cache):
    for file in files_in(cache):
        with file.open("r+b") as damaged:
            damaged.write(random.Random(0).randbytes(max(file.stat().st_size, 100)))


def truncate(cache):
    for file in files_in(cache):
        file.write_bytes(b"")


@pytest.mark.parametrize("damage", [delete, fill_with_garbage, truncate])
def test_a_cache_damaged_under_running_sessions_changes_nothing(stage, web, api, damage):
    trust(web, api)
    api.write("test_it.py", PASSING)
    write(api.memory / "pool.md", "The Postgres connection pool is capped at 20 connections.")
    closed = ask(web, "api", "--check", PYTEST)
    work(api)
    assert api.mesh("contract", "done", closed).exit_code == 0
    before = stage.mesh("contract", "list", "--all", "--json").json

    damage(stage.home.cache)
    write(web.memory / "request.md", opening("cnt_after"))

    api.hear("cnt_after")
    api.hear("pool.md", "what is the Postgres connection pool capped at?")
    after = stage.mesh("contract", "list", "--all", "--json").json
    assert [c for c in after["contracts"] if c["id"] == closed] == before["contracts"]
    assert after["problems"] == []


@pytest.mark.parametrize("lost", [("journal",), ("journal", "cache", "run", "logs")])
def test_contracts_come_back_from_their_notes_when_state_is_deleted(
    stage, logged_failures, web, api, lost
):
    asked = ask(web)

    for name in lost:
        shutil.rmtree(stage.home.root / name, ignore_errors=True)

    web.prompt()
    api.hear(asked)
