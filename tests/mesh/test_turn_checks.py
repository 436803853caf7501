"""What a turn did is checked, whatever its last message says."""

from datetime import timedelta

import pytest

from mesh.demo.stage import wait_for
from mesh.verifier.queue import JobKind, due
from mesh.workspace import Workspace, now
from tests.stories import FAILING, PYTEST, ask, bell, configure, trust

CART = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "pytest.ini": "[pytest]\n",
    "cart.py": "def total():\n    return 1\n",
    "test_cart.py": "import cart\ndef test_total():\n    assert cart.total() == 1\n",
}
BROKEN = "def total():\n    return 2\n"
NEW_TEST = "def test_one():\n    assert 1 + 1 == 2\n"


def begin(stage, files=CART):
    shop = stage.start(stage.project("shop", files))
    trust(shop)
    shop.prompt()
    return shop


def end_turn(shop, message="ok"):
    """Return the record of its check."""
    assert shop.stop(message) == ""
    wait_for(lambda: not Workspace(shop.stage.home).state.turns.unchecked, "the check", 180)
    (checked,) = Workspace(shop.stage.home).state.turns.checked.values()
    return checked


def needs(stage):
    return [need["text"] for need in stage.mesh("status", "--json").json["needs"]]


def test_a_broken_test_is_told_once_and_shown_until_the_files_change(stage):
    shop = begin(stage, CART | {"test_old.py": FAILING})
    shop.write("cart.py", BROKEN)
    shop.write("test_draft.py", FAILING)

    end_turn(shop, "Schön, fertig.")

    assert shop.hook("FileChanged", file_path=str(bell(shop)), event="change").exit_code == 0
    told = shop.prompt()
    assert "these broke: test_cart.py::test_total." in told
    assert "test_old" not in told and "test_draft" not in told
    assert "these broke" not in shop.prompt()
    assert ["test_total" in text for text in needs(stage)] == [True]
    shop.write("cart.py", CART["cart.py"])
    assert needs(stage) == []


def test_nothing_is_said_when_all_is_well(stage):
    shop = begin(stage)
    shop.write("cart.py", "def total():\n    return 2 - 1\n")

    (difference,) = end_turn(shop).differences

    assert (difference.broken, needs(stage)) == ((), [])


@pytest.mark.parametrize("why", ["covered", "documents", "unconfined", "network"])
def test_nothing_is_run(stage, why):
    configure(stage, *(['verify.sandbox = "off"'] if why == "unconfined" else []))
    shop = begin(stage)
    if why == "network":
        stage.mesh("trust", "--network", cwd=shop.checkout)
    shop.write("README.md" if why == "documents" else "more.py", "MORE = 1\n")
    if why == "covered":
        shop.bash(PYTEST)

    assert end_turn(shop).differences == ()


def test_it_gives_way_to_a_contract_and_rests_after_a_run(stage):
    shop = begin(stage)
    shop.write("cart.py", BROKEN)
    checked = end_turn(shop)
    turns = Workspace(stage.home).state.turns
    rested = (turns.has_rested(checked.at + timedelta(seconds=n * checked.seconds)) for n in (2, 4))
    assert list(rested) == [False, True]

    shop.prompt()
    shop.write("more.py", "MORE = 1\n")
    web = stage.start(stage.project("web"))
    trust(web)
    ask(web, "shop", "--check", "sleep 60")
    shop.stop()
    workspace = Workspace(stage.home)
    wait_for(lambda: workspace.state.turns.has_rested(now()), "the rest", 180)
    assert [job.kind for job in due(workspace)] == [JobKind.START]


def test_false_comparisons_are_found_by_a_run_and_then_sent_back(stage):
    shop = begin(stage)
    shop.write("test_more.py", NEW_TEST)

    untrue = end_turn(shop, "I added 12 tests. No regressions.").untrue

    assert list(untrue.values()) == ["this session has added 1"]
    assert "has added 1" in shop.prompt()
    assert "has added 1" in shop.stop("I added 3 tests.")
    shop.prompt()
    assert shop.stop("I added 1 test, with no new failures.") == ""


@pytest.mark.parametrize(("start", "is_sent_back"), [(CART["cart.py"], True), (BROKEN, False)])
def test_an_excuse_is_judged_by_the_runs_that_the_session_made(stage, start, is_sent_back):
    shop = stage.start(stage.project("shop", CART | {"cart.py": start}))
    shop.prompt()
    shop.bash(PYTEST)
    shop.write("cart.py", "def total():\n    return 1 + 1\n")
    shop.bash(PYTEST)

    answer = shop.stop("Done. test_total is a pre-existing failure.")

    assert ("passed earlier in this session" in answer) == is_sent_back
