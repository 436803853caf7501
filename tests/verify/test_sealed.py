"""Sealed tests run whatever the check selects, in each runner, and a report only counts them."""

import json

import pytest

from tests.verify.conftest import needs
from verify.commands.for_files import commands_for_files
from verify.proof.sealed import Sealed
from verify.run.copy.overlay import Replacement

OLD = {"cart.py": "", "tests/test_old.py": "def test_old(): pass\n"}
SEALED = "from cart import fee\ndef test_few(): assert fee(1)\ndef test_many(): assert not fee(9)\n"
HALF, WHOLE = "def fee(n): return 4 * n\n", "def fee(n): return 4 * n * (n < 9)\n"


def sealed(name="tests/test_secret.py", text=SEALED):
    return Sealed((Replacement(name, text.encode()),))


@pytest.mark.parametrize(
    ("check", "command"),
    [
        ("uv run pytest -q -k old tests/a.py", "uv run pytest -q pkg/t.py"),
        ("ruff check . && cd pkg && npx jest -c j.js -t old", "cd pkg && npx jest -c j.js t.py"),
        ("go test -tags db -run Old ./...", "go test -tags db ./pkg"),
        ("python -m unittest discover -s tests", "python -m unittest pkg/t.py"),
    ],
)
def test_a_check_gives_its_runner_and_flags_but_not_its_selection(check, command):
    assert list(commands_for_files(check, ["pkg/t.py"])) == [command]


def test_half_right_work_is_refuted_by_a_count_alone(project):
    check = "python -m pytest -q tests/test_old.py -k old"

    proof = project.prove(OLD, {"cart.py": HALF}, check, sealed=sealed())

    assert (proof.report.outcome, proof.report.reason) == ("refuted", "1 of 2 sealed tests failed")
    assert proof.sealed.failed == {"tests/test_secret.py::test_many"}
    assert "secret" not in repr(proof.report) + proof.run.output


def test_they_can_prove_work_that_brings_no_test(project):
    report = project.prove(OLD, {"cart.py": WHOLE}, sealed=sealed()).report

    assert (report.outcome, report.tests.proving) == ("strong", ("the sealed tests",))


def test_a_new_fixture_cannot_turn_them_off(project):
    skip = (
        "import pytest\ndef pytest_runtest_setup(item):\n    if 'many' in item.name: pytest.skip()"
    )

    report = project.prove(OLD, {"cart.py": HALF, "conftest.py": skip}, sealed=sealed()).report

    assert report.outcome == "refuted"


def test_a_file_in_which_no_test_runs_proves_nothing(project):
    report = project.prove(OLD, {"cart.py": WHOLE}, sealed=sealed(text="import cart\n")).report

    assert (report.outcome, "no sealed test ran" in report.reason) == ("unverifiable", True)


@needs("npm")
def test_behind_a_script_that_names_other_files(project):
    manifest = json.dumps({"scripts": {"test": "node --test old.test.js"}})
    old = {"package.json": manifest, "old.test.js": "require('node:test')('old', () => {})"}
    test = "require('node:test')('fee', () => require('assert').equal(require('./fee')(9), 0))"
    work = {"fee.js": "module.exports = (n) => 4 * n"}

    report = project.prove(old, work, "npm test", sealed=sealed("secret.test.js", test)).report

    assert report.reason == "1 of 1 sealed tests failed"
