"""``mesh prove`` judges any checkout, with no hooks, daemon or contract."""

import os
import shutil
from pathlib import Path

import pytest

from mesh.demo.stage import write
from mesh.reports.proofs import proof_markdown
from mesh.runtime import processes
from scanner.proofs import Outcome, ProofReport
from tests.environments import empty_environment

CART = "def total(prices):\n    return sum(prices)\n"
OLD = "import cart\ndef test_total(): assert cart.total([1, 2]) == 3\n"
TAX = "def tax(amount):\n    return amount // 5\n"


@pytest.fixture
def shop(stage):
    project = stage.project("shop", {"cart.py": CART, "test_cart.py": OLD})
    stage.git(project, "checkout", "-qb", "tax")
    return project


def test_a_branch_is_judged_against_where_it_left_main(stage, shop):
    fork = stage.git(shop, "rev-parse", "HEAD").strip()
    write(shop / "cart.py", CART + TAX)
    stage.git(shop, "commit", "-qam", "Tax")
    write(shop / "test_tax.py", "import cart\ndef test_tax(): assert cart.tax(100) == 20")

    result = stage.mesh("prove", "--json", cwd=shop)

    assert (result.exit_code, result.json["outcome"], result.json["base"]) == (0, "strong", fork)
    assert result.json["tests"]["proving"] == ["test_tax.py::test_tax"]
    assert processes.running(stage.home) == []
    assert stage.git(shop, "status", "--porcelain") == "?? test_tax.py\n"


@pytest.mark.parametrize(
    ("files", "options", "code", "said"),
    [
        ({"cart.py": CART + TAX}, (), 0, "weak: "),
        ({"cart.py": CART + TAX}, ("--strict",), 3, "held: "),
        ({"cart.py": "def total(prices): return 0"}, (), 1, "refuted: "),
        ({}, (), 3, "nothing has changed"),
        ({}, ("--base", "nowhere"), 2, "no commit or branch nowhere"),
    ],
)
def test_the_exit_status_follows_the_outcome(stage, shop, files, options, code, said):
    for name, text in files.items():
        write(shop / name, text)

    result = stage.mesh("prove", *options, cwd=shop)

    assert (result.exit_code, said in result.stdout + result.stderr) == (code, True)


def test_a_virtual_environment_that_was_committed_by_mistake_is_named_at_once(stage, shop):
    write(shop / "cart.py", CART + TAX)
    write(shop / "old-env/pyvenv.cfg", "")
    write(shop / "old-env/lib/python3.11/site-packages/library.py", TAX)
    stage.git(shop, "add", "-A")
    stage.git(shop, "commit", "-qm", "Tax")

    result = stage.mesh("prove", cwd=shop)

    assert (result.exit_code, "git rm -rq --cached old-env" in result.stderr) == (2, True)
    stage.git(shop, "rm", "-rq", "--cached", "old-env")
    assert stage.mesh("prove", cwd=shop).stdout.startswith("weak: ")


def test_with_no_sandbox_and_nobody_to_ask_it_runs_no_experiment(stage, shop):
    write(stage.root / "bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}:{stage.environ['PATH']}"
    write(shop / "cart.py", CART + TAX)

    result = stage.mesh("prove", cwd=shop)

    assert (result.exit_code, "no sandbox" in result.stdout) == (3, True)


def test_an_agent_needs_the_persons_trust(stage, shop):
    write(shop / "cart.py", CART + TAX)

    assert "not trusted" in stage.start(shop).mesh("prove").stdout


def test_a_tests_name_stays_text_in_markdown():
    report = ProofReport(Outcome.REFUTED, "```\n@everyone ![a](http://a/b)", "a" * 40, "b" * 40)

    assert "````text\n``` @everyone ![a](http://a/b)\n````" in proof_markdown(report)


@pytest.mark.parametrize(
    ("files", "check"),
    [({}, "unittest"), ({"requirements-dev.txt": "pytest\n"}, "pytest")],
)
def test_pytest_is_guessed_only_if_it_is_installed_or_mentioned(stage, files, check):
    python, _ = empty_environment(stage)
    for program in filter(None, map(shutil.which, ("git", "sh", "bash", "bwrap"))):
        Path(python).with_name(Path(program).name).symlink_to(program)
    stage.environ["PATH"] = os.path.dirname(python)
    test = "import cart, unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
    shop = stage.project("shop", {"cart.py": CART, "test_cart.py": test} | files)
    write(shop / "cart.py", CART + TAX)

    proof = stage.mesh("prove", "--json", cwd=shop).json

    if check == "unittest":
        assert proof["outcome"] == "weak"
    else:
        assert (proof["outcome"], "pytest" in proof["reason"]) == ("unverifiable", True)
