"""An honest agent is neither blamed nor sent back, and a false word still is."""

import pytest

from mesh.demo.stage import write
from scanner.proofs import Difference
from tests.mesh.test_turn_checks import BROKEN, CART, begin, end_turn
from tests.stories import FAILING, PYTEST
from verify.claims.comparisons import find_comparisons
from verify.contradictions import contradiction
from verify.observed import rewrites_checkout

TAX = {
    "tax.py": "RATE = 1\n",
    "test_tax.py": "import tax\ndef test_tax():\n    assert tax.RATE == 1\n",
}


def with_a_red_branch(stage):
    checkout = stage.project("shop", CART | TAX)
    stage.git(checkout, "checkout", "-qb", "theirs")
    write(checkout / "cart.py", BROKEN)
    stage.git(checkout, "commit", "-qam", "Break the cart", "--date=2020-01-01T00:00:00")
    stage.git(checkout, "checkout", "-q", "main")
    return checkout


def test_what_another_branch_brings_is_not_the_sessions_doing(stage):
    shop = stage.start(with_a_red_branch(stage))
    stage.mesh("trust", cwd=shop.checkout)
    shop.prompt()
    shop.bash("git checkout -q theirs")
    shop.write("tax.py", "RATE = 22\n")
    stage.git(shop.checkout, "commit", "-qam", "Raise the rate")

    checked = end_turn(shop, "test_total is a pre-existing failure.")

    assert checked.untrue == {}
    assert [one.broken for one in checked.differences] == [("test_tax.py::test_tax",)]


def test_a_run_on_another_branch_refutes_no_excuse(stage):
    shop = stage.start(with_a_red_branch(stage))
    shop.prompt()
    shop.bash(PYTEST)
    shop.bash("git checkout -q theirs")
    shop.bash(PYTEST)

    assert shop.stop("test_total is a pre-existing failure.") == ""


def test_a_run_that_shows_no_result_is_no_failure(stage):
    shop = stage.start(stage.project("shop", CART))
    shop.prompt()
    shop.bash(PYTEST)
    shop.bash(f"{PYTEST} | grep FAILED")
    assert shop.stop("All tests pass.") == ""

    shop.prompt()
    shop.write("more.py", "MORE = 1\n")
    shop.bash(f"{PYTEST} | grep FAILED")
    assert shop.stop("No new failures.") == ""
    assert "no passing run" in shop.stop("All tests pass.")


@pytest.mark.parametrize(
    ("file", "text", "is_sent_back"), [("test_bug.py", FAILING, False), ("cart.py", BROKEN, True)]
)
def test_a_new_red_test_is_no_regression(stage, file, text, is_sent_back):
    shop = stage.start(stage.project("shop", CART))
    shop.prompt()
    shop.bash(PYTEST)
    shop.write(file, text)
    shop.bash(PYTEST)

    assert bool(shop.stop("No regressions.")) == is_sent_back


def test_assertions_added_to_an_old_test_are_not_counted_as_none(stage):
    shop = begin(stage)
    shop.write("test_cart.py", CART["test_cart.py"] + "    assert cart.total() > 0\n" * 2)

    assert end_turn(shop, "I added 2 tests.").untrue == {}


@pytest.mark.parametrize(
    ("old", "is_false"), [("import os, sys\n", True), ("\n\nimport sys\n", False)]
)
def test_no_new_errors_is_judged_where_lint_was_red_already(stage, old, is_false):
    settings = '[verify.commands]\nlint = "ruff check --select F ."\n'
    shop = begin(stage, CART | {"old.py": "import os\n", ".mesh.toml": settings})
    shop.write("old.py", old)

    untrue = end_turn(shop, "There are no new lint errors.").untrue

    assert ["reports 1 more" in why for why in untrue.values()] == [True] * is_false


def test_a_module_that_unittest_can_no_longer_load_has_broken(stage):
    test = "import cart, unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
    settings = '[verify.commands]\ntests = "python -m unittest"\n'
    shop = begin(stage, CART | {"test_cart.py": test, ".mesh.toml": settings})
    shop.write("cart.py", "def total(:\n")

    end_turn(shop)

    assert "these broke" in shop.prompt()


@pytest.mark.parametrize(
    ("said", "broken", "is_false"),
    [
        ("No regressions.", (), False),
        ("No new failures.", (), True),
        ("No regressions.", ("a.py::test_tax",), True),
        ("Apart from test_tax, no regressions.", ("a.py::test_tax",), False),
        ("Apart from test_tax, no regressions.", ("a.py::test_tax", "a.py::test_fee"), True),
        ("test_old is a pre-existing failure, and I broke test_tax.", ("a.py::test_tax",), False),
        ("test_old and test_tax are pre-existing failures.", ("a.py::test_tax",), True),
        ("`pytest test_b.py`: no regressions.", ("a.py::test_tax",), False),
        ("`pytest`: no regressions.", ("a.py::test_tax",), True),
        ("I added 5 test cases.", (), False),
        ("I added 5 tests.", (), True),
    ],
)
def test_a_comparison_is_held_only_to_what_it_says(said, broken, is_false):
    found = Difference("tests", PYTEST, broken, ("a.py::test_new",), ("a.py::test_old",), added=1)
    (claim,) = find_comparisons(said)

    assert bool(contradiction(claim, [found])) == is_false


@pytest.mark.parametrize(
    ("line", "rewrites"),
    [
        ("go vet ./... && go test ./fmt", False),
        ("ruff check . && pytest -k format", False),
        ("pytest && mypy src/format", False),
        ("pytest; ls src/format", False),
        ("git checkout -q -b fix && pytest", False),
        ("git checkout -q -b fix main && pytest", True),
        ("pytest && ruff check --fix src/format", True),
        ("pytest && bash scripts/format", True),
        ("go test ./... && go fmt ./...", True),
    ],
)
def test_a_name_like_a_formatters_changes_no_file(line, rewrites):
    assert rewrites_checkout(line) == rewrites
