"""Worktrees are merged early, and main moves only to a commit that has passed."""

import shutil

import pytest

from mesh.demo.stage import wait_for, write
from tests.stories import PYTEST, ask, contract, trust
from tests.verify.conftest import snapshot

SHOP = {
    ".gitignore": "__pycache__/\n.pytest_cache/\nlocal.py\n",
    "shop.py": "A = 1\n\n\nB = 1\n",
    "test_shop.py": "import shop\n\ndef test_a():\n    assert shop.A\n",
}
TAX = {"tax.py": "from shop import B\n", "test_tax.py": "def test_tax():\n    import tax\n"}


@pytest.fixture
def shop(stage):
    client = stage.start(stage.project("shop", SHOP))
    trust(client)
    return client


@pytest.fixture
def tax(stage, shop):
    return stage.start(stage.worktree(shop.checkout, "tax"))


def commit(client, files):
    for name, text in files.items():
        write(client.checkout / name, text)
    client.stage.git(client.checkout, "add", "-f", *files)
    client.stage.git(client.checkout, "commit", "-qm", "Work")
    return head(client)


def head(client):
    return client.stage.git(client.checkout, "rev-parse", "HEAD").strip()


def land(shop, *options):
    result = shop.stage.mesh("land", "shop@tax", "--json", *options, cwd=shop.checkout)
    return result.exit_code, result.json


def contents(folder):
    return {path: content for path, (_, content) in snapshot(folder).items()}


def test_uncommitted_edits_of_one_line_conflict(stage, shop, tax):
    coupon = stage.worktree(shop.checkout, "coupon")
    stage.git(shop.checkout, "config", "merge.odd.driver", f"touch {stage.root}/ran")
    write(shop.checkout / ".git/info/attributes", "* merge=odd\n")
    write(coupon / "shop.py", "A = 1\n\n\nB = 2\n")
    write(tax.checkout / "shop.py", "A = 3\n\n\nB = 1\n")
    assert shop.mesh("conflicts").exit_code == 0
    before = contents(shop.checkout)

    tax.write("shop.py", "A = 1\n\n\nB = 3\n")
    tax.stop()

    assert "shop@coupon's conflict in shop.py (line 4)" in tax.hear("conflict")
    result = shop.mesh("conflicts", "--json")
    found = {"dialogs": ["shop@coupon", "shop@tax"], "files": ["shop.py"], "kind": "text"}
    assert (result.exit_code, result.json["conflicts"]) == (1, [found])
    assert tax.prompt() == ""
    assert contents(shop.checkout) == before
    assert not (stage.root / "ran").exists()


def test_changes_that_pass_alone_and_fail_together(stage, shop, tax):
    commit(tax, TAX)
    commit(shop, {"shop.py": "A = 1\n"})
    assert shop.mesh("conflicts").exit_code == 0

    (found,) = shop.mesh("conflicts", "--run", "--json").json["conflicts"]
    assert (found["dialogs"], found["kind"]) == (["shop@tax", "shop"], "tests")

    before = contents(shop.checkout)
    assert land(shop)[0] == 1
    assert contents(shop.checkout) == before
    assert "ImportError" in tax.hear("wasn't landed")


@pytest.mark.parametrize("main_has_moved", [False, True])
def test_main_moves_to_the_commit_that_passed(stage, shop, tax, main_has_moved):
    work = commit(tax, TAX)
    if main_has_moved:
        commit(shop, {"other.py": ""})
    write(shop.checkout / "notes.txt", "Mine")

    code, landing = land(shop)

    assert (code, landing["landed"], landing["commit"]) == (0, True, head(shop))
    assert (landing["commit"] != work) is main_has_moved
    assert stage.git(shop.checkout, "status", "--porcelain") == "?? notes.txt\n"
    stage.git(shop.checkout, "fsck", "--strict")


def test_it_begins_again_if_main_moves_meanwhile(stage, shop, tax):
    once = f"[ -e {stage.root}/moved ] || git -C {shop.checkout} commit -qm x --allow-empty"
    moving = f"import os\nos.system({f'{once}; touch {stage.root}/moved'!r})\n"
    stage.git(shop.checkout, "config", "user.name", "A")
    stage.git(shop.checkout, "config", "user.email", "a@example.com")
    commit(tax, TAX | {"conftest.py": moving})

    assert land(shop)[0] == 0
    assert "x" in stage.git(shop.checkout, "log", "--format=%s").split()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo >> ../tax/tax.py", "uncommitted work (tax.py)"),
        ("echo mine > local.py", "would overwrite"),
        ("echo >> shop.py", "would overwrite"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "a merge is under way"),
    ],
)
def test_it_refuses_with_the_cause(stage, shop, tax, script, cause):
    commit(tax, TAX | {"local.py": "", "shop.py": "A = B = 1\n"})
    stage.run(["sh", "-c", script], shop.checkout)
    before = contents(shop.checkout)

    code, landing = land(shop)

    assert (code, landing["landed"], cause in landing["reason"]) == (2, False, True)
    assert contents(shop.checkout) == before


def test_a_held_contract_or_a_conflict_stops_it(stage, shop, tax):
    asked = ask(shop, "shop@tax", "--check", PYTEST)
    tax.mesh("contract", "done", asked)
    commit(tax, {"shop.py": "A = 2\n"})
    assert "held contract" in land(shop)[1]["reason"]

    shop.mesh("contract", "cancel", asked)
    commit(shop, {"shop.py": "A = 3\n"})
    code, landing = land(shop)
    assert (code, "conflicts with main in shop.py" in landing["reason"]) == (1, True)


def test_an_agent_lands_only_where_it_is_allowed(stage, shop, tax):
    commit(tax, TAX)
    assert tax.mesh("land").exit_code == 2

    stage.mesh("trust", "--allow", "mesh land", cwd=shop.checkout)

    assert tax.mesh("land").exit_code == 0


def test_squashed_work_has_landed_and_is_watched_on_main(stage, shop, tax):
    asked = ask(shop, "shop@tax", "--check", PYTEST)
    commit(tax, TAX)
    assert tax.mesh("contract", "done", asked, "--json").json["contract"]["landed"] is False
    assert "Done, but not in main" in stage.mesh("status").stdout

    stage.git(shop.checkout, "merge", "--squash", "tax")
    stage.git(shop.checkout, "commit", "-qm", "Tax")
    good = head(shop)
    assert contract(stage, asked)["landed"] is True
    assert stage.mesh("verify", asked).exit_code == 0
    bad = commit(shop, {"shop.py": "A = 1\n"})

    (need,) = wait_for(lambda: stage.mesh("status", "--json").json["needs"], "the check on main")
    assert (need["id"], f"between {good[:7]} and {bad[:7]}" in need["text"]) == (asked, True)


def test_unlanded_work_whose_worktree_is_gone(stage, shop, tax):
    asked = ask(shop, "shop@tax")
    commit(tax, TAX)
    tax.mesh("contract", "done", asked)

    shutil.rmtree(tax.checkout)

    (need,) = stage.mesh("status", "--json").json["needs"]
    assert (need["kind"], need["id"]) == ("unlanded", asked)


def test_one_session_is_warned_before_it_stashes_anothers_work(stage, shop):
    other = stage.start(shop.checkout)
    other.write("shop.py", "A = 2\n")
    shop.write("mine.py", "")

    def asked(command):
        return shop.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}).stdout

    assert asked("git stash list") == asked("git checkout -- mine.py") == ""
    assert "uncommitted work in shop.py" in asked("git stash")
    shop.bash("git stash")
    assert 'ran "git stash"' in other.prompt()
