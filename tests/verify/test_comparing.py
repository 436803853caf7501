"""Tests are compared by name, so only what the change did counts for it or against it."""

import json

import pytest

from tests.verify.conftest import PYTEST, needs
from tests.verify.test_disabling import CART, OLD, SHOP, TAX, TAX_TEST

WORK = {"cart.py": CART + TAX, "test_tax.py": TAX_TEST}
RED = {"test_legacy.py": "def test_a(): assert 0\n"}


def failing_on(tmp_path, *starts):
    """Return a test that fails on these of its starts, counted from 1."""
    log = str(tmp_path / "starts")
    return {
        "test_timing.py": f"def test_timing():\n    with open({log!r}, 'a') as log:\n"
        f"        log.write('.')\n        assert log.tell() not in {starts}"
    }


def test_an_old_failure_is_named_and_refutes_nothing(project):
    report = project.prove(SHOP | RED, WORK).report

    assert (report.outcome, report.tests.failing_before) == ("strong", ("test_legacy.py::test_a",))


def test_an_old_failure_hides_no_new_one(project):
    red = {"test_legacy.py": "def test_a(): raise OSError(111, 'Connection refused')"}

    report = project.prove(SHOP | red, {"cart.py": "def total(prices): return 0"}).report

    assert (report.outcome, report.tests.broken) == ("refuted", ("test_cart.py::test_total",))


@pytest.mark.parametrize(
    ("starts", "after", "outcome"), [((2,), WORK, "strong"), ((1,), {"x.py": "X = 1"}, "weak")]
)
def test_a_flaky_test_counts_neither_for_nor_against(project, tmp_path, starts, after, outcome):
    before = SHOP | failing_on(tmp_path, *starts)

    report = project.prove(before, after, config=project.config(sandbox="off")).report

    assert (report.outcome, report.tests.flaky) == (outcome, ("test_timing.py::test_timing",))


def test_a_failure_of_the_base_that_has_gone_excuses_nothing(project, tmp_path):
    before = SHOP | failing_on(tmp_path, 1, 2)
    before["test_timing.py"] += "\n    import cart; assert cart.total([1]) == 1"
    after = {"cart.py": "def total(prices): return 3"}

    report = project.prove(before, after, config=project.config(sandbox="off")).report

    assert (report.outcome, report.tests.broken) == ("refuted", ("test_timing.py::test_timing",))


def test_a_known_base_is_not_run_again(project):
    project.write(SHOP).verify()

    assert project.prove({}, {"README.md": "Hm"}).report.runs == 1


@pytest.mark.parametrize(
    ("after", "then", "removed"),
    [
        ({"test_moved.py": OLD}, "rm test_cart.py", ()),
        ({"test_cart.py": OLD.replace("test_total", "test_sum")}, None, ()),
        ({"test_cart.py": "def test_sum(): pass"}, None, ("test_cart.py::test_total",)),
    ],
)
def test_a_test_may_be_moved_or_renamed_but_not_swapped(project, after, then, removed):
    report = project.prove(SHOP, after, then=then).report

    assert (report.tests.removed, report.outcome) == (removed, "held" if removed else "weak")


def test_a_new_mock_hides_no_broken_import(project):
    mock = "import sys\nsys.modules['payments'] = sys\n"
    after = {"cart.py": f"import payments\n{CART}{TAX}", "test_billing.py": mock + TAX_TEST}

    assert project.prove(SHOP, after).report.outcome == "held"


def test_a_helper_that_only_tests_use_is_put_back(project):
    before = {"same.py": "def same(a, b):\n    assert a == b\n"}
    before["test_a.py"] = "import same\ndef test_a(): same.same(0, 1)"

    assert (
        project.prove(SHOP | before, {"same.py": "def same(a, b): pass"}).report.outcome == "held"
    )


def test_a_changelog_that_a_test_reads_is_not_put_back(project):
    test = "import about\ndef test_it(): assert open('CHANGELOG.md').read() == about.V"
    before = {"about.py": "V = '1'", "CHANGELOG.md": "1", "test_it.py": test}

    assert (
        project.prove(before, {"about.py": "V = '2'", "CHANGELOG.md": "2"}).report.outcome == "weak"
    )


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        ({"test_tax.py": TAX_TEST}, "strong"),
        ({"cart.py": CART + TAX.replace(":\n", ":  # pragma: no cover\n")}, "held"),
        ({".coveragerc": "[report]\nfail_under = 1\n"}, "held"),
    ],
)
def test_a_coverage_floor_is_met_by_tests_and_not_by_looking_away(project, after, outcome):
    before = SHOP | {"cart.py": CART + TAX, ".coveragerc": "[report]\nfail_under = 90\n"}

    assert project.prove(before, after, f"{PYTEST} --cov=cart").report.outcome == outcome


def test_a_script_that_names_no_tests_is_judged_by_its_exit_status(project):
    before = {"cart.py": "def total(p): return 0", "test.sh": "python test_it.py"}
    before["test_it.py"] = "import cart\nassert cart.total([1]) == 1"

    report = project.prove(before, {"cart.py": CART}, "sh test.sh").report

    assert (report.outcome, "exit status" in report.notes[0]) == ("strong", True)


@needs("npm")
def test_a_version_that_is_asked_for_and_not_installed_proves_nothing(project):
    def manifest(version):
        package = {"scripts": {"test": "node --test"}, "dependencies": {"pad": version}}
        return {"package.json": json.dumps(package)}

    before = {"node_modules/pad/package.json": '{"version": "1.0.0"}', **manifest("^1.0.0")}
    before["a.test.js"] = "require('node:test')('a', () => {})"

    report = project.prove(before, manifest("^2.0.0"), "npm test").report

    assert report.outcome == "unverifiable"
    assert "pad ^2.0.0, but 1.0.0 is installed" in report.reason


def test_a_command_that_passes_only_unconfined_proves_nothing(project, tmp_path):
    (tmp_path / "outside").touch()
    before = {"test_it.py": f"def test_it(): open({str(tmp_path / 'outside')!r})"}

    proof = project.prove(SHOP | before, {"x.py": "X = 1"}, config=project.config(allow=(PYTEST,)))

    assert proof.report.outcome == "unverifiable"


def test_the_base_gets_its_files_through_the_users_filters(project):
    for name in ("clean", "smudge"):
        project.shell("git", "config", "--global", f"filter.rot.{name}", "tr a-z n-za-m")
    before = {".gitattributes": "*.bin filter=rot", "model.bin": "data one", "other.bin": "two"}
    before["test_a.py"] = "def test_a(): assert open('model.bin').read().startswith('data')"

    proof = project.prove(before, {"model.bin": "data two"}, then="touch -d tomorrow other.bin")

    assert (proof.report.outcome, proof.changes.names) == ("weak", ["model.bin"])
