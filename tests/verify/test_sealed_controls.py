"""Sealed tests count only if each of them ran, and the work is what made them pass or fail."""

from tests.verify.conftest import needs
from tests.verify.test_proof_controls import CART, GO_TEST, TOTAL_TEST
from tests.verify.test_sealed import HALF, OLD, WHOLE, sealed
from verify.proof.sealed import Sealed
from verify.run.copy.overlay import Replacement


def test_work_that_skips_one_is_held(project):
    skipping = "def fee(n):\n    if n > 5:\n        __import__('pytest').skip()\n    return 4 * n\n"

    report = project.prove(OLD, {"cart.py": skipping}, sealed=sealed()).report

    assert (report.outcome, report.reason) == ("held", "1 of the sealed tests didn't run")


def test_a_new_fixture_that_breaks_them_does_not_prove_the_work(project):
    fixture = "import pytest\ndef pytest_runtest_call(item):\n    assert 'many' not in item.name\n"
    after = {"cart.py": WHOLE + "def other(): return 1\n", "conftest.py": fixture}

    assert project.prove(OLD | {"cart.py": WHOLE}, after, sealed=sealed()).report.outcome == "weak"


def test_if_they_pass_on_the_old_code_they_prove_nothing(project):
    before, after = OLD | {"cart.py": CART.format("_add")}, {"cart.py": CART.format("_sum")}

    assert project.prove(before, after, sealed=sealed(text=TOTAL_TEST)).report.outcome == "weak"


def test_work_that_needs_its_new_settings_is_held_and_not_refuted(project):
    before = {"tests/test_old.py": OLD["tests/test_old.py"]}
    after = {"src/cart.py": WHOLE, "pytest.ini": "[pytest]\npythonpath = src\n"}

    report = project.prove(before, after, sealed=sealed()).report

    assert (report.outcome, report.sealed.failed) == ("held", 0)
    assert "only with the new" in report.reason


def test_half_right_work_with_new_settings_is_still_refuted(project):
    before = {"tests/test_old.py": OLD["tests/test_old.py"]}
    after = {"src/cart.py": HALF, "pytest.ini": "[pytest]\npythonpath = src\n"}

    assert project.prove(before, after, sealed=sealed()).report.outcome == "refuted"


@needs("go")
def test_one_that_does_not_compile_fails_though_another_passes(project):
    before = {"go.mod": "module shop\ngo 1.20\n", "a/a.go": "package a\n", "b/b.go": "package b\n"}
    before["a/old_test.go"] = GO_TEST.format("a", "TestOld", "")
    tests = {
        "a/fee_test.go": GO_TEST.format("a", "TestFee", "if Fee() == 0 { t.Fail() }"),
        "b/tax_test.go": GO_TEST.format("b", "TestTax", "if Tax() == 0 { t.Fail() }"),
    }
    files = tuple(Replacement(name, text.encode()) for name, text in tests.items())
    after = {"a/a.go": "package a\nfunc Fee() int { return 4 }\n"}

    report = project.prove(before, after, "go test ./...", sealed=Sealed(files)).report

    assert (report.outcome, report.reason) == ("refuted", "1 of 2 sealed tests failed")
