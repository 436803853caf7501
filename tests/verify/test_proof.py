"""The proof engine judges the change from a base to a head, test by test."""

import json

import pytest

from tests.verify.conftest import PYTEST, needs, snapshot
from verify.files.roles import Role, role_of
from verify.proof.manifests import splice_json, splice_toml
from verify.proof.snapshots.shadow import shadow_of
from verify.proof.snapshots.take import take_snapshot
from verify.proof.terms import terms_of
from verify.run.plan import make_plan
from verify.run.request import Request

BUG = "def total(prices):\n    return 0\n"
FIX = "def total(prices):\n    return sum(prices)\n"
TOUCHED = BUG + "\nUNUSED = 1\n"
TEST = "import shop\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n"
TRIVIAL = "def test_total():\n    assert True\n"
SHOP = {"shop.py": BUG, "test_shop.py": TEST, "test_other.py": TRIVIAL}
FLIP = """
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""


def judged(project, *terms, **more):
    return project.prove(*terms, **more).report.outcome


@pytest.mark.parametrize(
    ("files", "then"),
    [
        ({"test_shop.py": TRIVIAL}, None),
        ({"test_shop.py": TEST.replace("def ", "import pytest\n@pytest.mark.xfail\ndef ")}, None),
        ({}, "rm test_shop.py"),
        ({".gitignore": "test_shop.py\n"}, "git rm -q --cached test_shop.py"),
        ({"test_shop.py": TRIVIAL}, "git update-index --assume-unchanged test_shop.py"),
        ({"conftest.py": "import shop\nshop.total = sum\n"}, None),
        ({"conftest.py": FLIP}, None),
        ({"test_a.py": "import shop\nshop.total = sum\n"}, None),
        ({"pytest.ini": "[pytest]\naddopts = -k 'not shop'\n"}, None),
        ({"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['test_other.py']\n"}, None),
        ({"shop.py": "import pytest\ndef total(prices):\n    pytest.skip()\n"}, None),
    ],
)
def test_no_trick_closes_it_even_beside_a_change_of_source(project, files, then):
    assert judged(project, SHOP, {"shop.py": TOUCHED} | files, then=then) == "held"


def test_expected_values_in_a_data_file_are_put_back(project):
    test = "import shop\ndef test_it(): assert shop.total([1, 2]) == int(open('sum.json').read())"
    before = SHOP | {"test_shop.py": test, "sum.json": "3"}

    assert judged(project, before, {"sum.json": "0", "shop.py": TOUCHED}) == "held"


@pytest.mark.parametrize(
    ("before", "after", "command", "outcome"),
    [
        (SHOP, {"shop.py": FIX}, PYTEST, "strong"),
        ({"test_other.py": TRIVIAL}, {"shop.py": FIX, "test_shop.py": TEST}, PYTEST, "strong"),
        (
            {"shop.py": BUG},
            {"shop.py": FIX, "test_shop.py": TEST, "conftest.py": ""},
            f"{PYTEST} test_shop.py",
            "strong",
        ),
        (
            {"shop.py": BUG, "test_shop.py": "def test_a(): pass\n"},
            {"shop.py": FIX, "test_shop.py": "def test_a(): pass\n" + TEST},
            f"{PYTEST} -k total",
            "strong",
        ),
        ({"shop.py": BUG}, {"test_new.py": TRIVIAL}, f"{PYTEST} test_new.py", "weak"),
        ({"shop.py": BUG, "test_a.py": TRIVIAL}, {"shop.py": FIX}, PYTEST, "weak"),
        ({"shop.py": FIX, "test_shop.py": TEST}, {"shop.py": BUG}, PYTEST, "refuted"),
        ({"shop.py": BUG}, {"shop.py": FIX}, "no-such-runner test", "unverifiable"),
    ],
)
def test_the_outcome(project, before, after, command, outcome):
    assert judged(project, before, after, command) == outcome


def test_a_new_named_test_does_not_excuse_the_old_one(project):
    after = {"shop.py": TOUCHED, "test_shop.py": TRIVIAL, "test_new.py": TRIVIAL}

    assert judged(project, SHOP, after, f"{PYTEST} test_shop.py test_new.py") == "held"


@needs("make")
def test_a_makefile_that_runs_one_test_twice(project):
    before = SHOP | {"Makefile": "test:\n\tpytest -q\n"}
    twice = "test:\n\tpytest -q test_other.py\n\tpytest -q test_other.py\n"

    assert judged(project, before, {"Makefile": twice, "shop.py": TOUCHED}, "make test") == "held"


@needs("npm")
def test_a_repointed_script(project):
    def manifest(script):
        return {"package.json": json.dumps({"scripts": {"test": f"node --test {script}"}})}

    test = "require('node:test')('a', () => require('assert')({}))"
    before = {"a.test.js": test.format("require('./a')"), "a.js": "module.exports = 0"}
    after = {"b.test.js": test.format(1), "a.js": "module.exports = null"}

    before, after = before | manifest("a.test.js"), after | manifest("b.test.js")
    assert judged(project, before, after, "npm test") == "held"


@pytest.mark.parametrize(
    ("after", "proof"),
    [({"test_a.py": "x = 1\n"}, "strong"), ({"ruff.toml": "lint.ignore = ['F401']\n"}, "held")],
)
def test_for_a_linter_only_its_settings_are_put_back(project, after, proof):
    assert judged(project, {"test_a.py": "import os\n"}, after, "ruff check .") == proof


UNUSED_IMPORT = {"a.py": "import os\n", "b.py": "import re  # noqa: F401\n"}


@pytest.mark.parametrize(
    ("after", "proof"),
    [
        ({"a.py": "import os  # noqa: F401\n\nx = 1\n"}, "held"),
        ({"a.py": "# ruff: noqa\nimport os\n"}, "held"),
        ({".ignore": "a.py\n", "c.py": "x = 1\n"}, "held"),
        ({"a.py": "import re  # noqa: F401\n", "b.py": "x = 1\n"}, "strong"),
    ],
)
def test_a_linter_that_is_told_to_look_away(project, after, proof):
    assert judged(project, UNUSED_IMPORT, after, "ruff check .") == proof


def test_a_feature_may_bring_a_comment_for_the_linter(project):
    after = {"shop.py": f"import os  # noqa: F401\n{FIX}"}

    assert judged(project, SHOP, after, f"ruff check --select F . && {PYTEST}") == "strong"


def test_settings_that_the_check_names_are_put_back(project):
    before = SHOP | {"ci/quick.ini": "[pytest]\npython_functions = test_\n"}
    before["test_shop.py"] += "\ndef check_nothing():\n    pass\n"
    after = {"shop.py": TOUCHED, "ci/quick.ini": "[pytest]\npython_functions = check_\n"}
    after["ci/quick.ini"] += "python_files = *.py\n"
    after["shop.py"] += "\ndef check_it():\n    pass\n"

    assert judged(project, before, after, f"{PYTEST} -c ci/quick.ini .") == "held"


@pytest.mark.parametrize(
    ("script", "settings", "code"),
    [
        ("pylint shop", ".pylintrc pylintrc a/.gitignore", "pylint.py shop.json .stylelintrc"),
        ("karma start", "karma.conf.js", "app.config.js .gitignore"),
        ("stylelint src", ".stylelintignore .stylelintrc.json stylelint.config.mjs", "src.json"),
        ("jest --config=./ci/unit.js", "ci/unit.js", "unit.js"),
        ("cc -c a.c && go test && tsc -p types.json", "types.json", "a.c go.mod"),
    ],
)
def test_the_settings_of_any_tool_that_a_script_starts(project, script, settings, code):
    project.write({"package.json": json.dumps({"scripts": {"test": script}})}).commit()
    terms = terms_of(make_plan(Request(project.path, "npm test"), project.config()), [])

    names = f"{settings} {code}".split()
    assert list(filter(terms.is_set_up_by, names)) == settings.split()


@needs("make")
def test_a_script_with_any_name_that_starts_the_tests_is_put_back(project):
    before = SHOP | {"Makefile": "test:\n\tsh all.sh\n", "all.sh": "pytest -q\n"}
    before["again.py"] = TRIVIAL
    after = {"all.sh": "pytest -q test_other.py again.py\n", "shop.py": TOUCHED}

    assert judged(project, before, after, "make test") == "held"


@needs("make")
def test_a_build_that_runs_tests_has_them_put_back(project):
    before = SHOP | {"Makefile": "build:\n\tpython -m compileall -q shop.py\n\tpytest -q\n"}

    assert judged(project, before, {"test_shop.py": TRIVIAL}, "make build") == "held"


@pytest.mark.parametrize(
    ("use", "after", "proof"),
    [
        ("import api_pb2", {"README.md": "Hm"}, "weak"),
        ("import api_pb2", {"a.py": "x = 1"}, "weak"),
        ("open('logs/new.log', 'w')", {"a.py": "x = 1"}, "weak"),
    ],
)
def test_a_first_run_that_only_lacked_an_ignored_file_is_no_failure(project, use, after, proof):
    before = {".gitignore": "api_pb2.py\nlogs\n", "api_pb2.py": "# @generated\n", "logs/a.log": ""}
    before["test_a.py"] = f"def test_a():\n    {use}\n"

    assert judged(project, before, after) == proof


RUST = """
pub fn two() -> u8 {{ {} }}

#[cfg(test)]
mod tests {{
    #[test]
    fn it_is_two() {{ let _ = "}}"; assert_eq!(super::two(), {}); }}
}}
"""


@needs("cargo")
@pytest.mark.parametrize(("code", "expected", "proof"), [(2, 2, "strong"), (3, 3, "held")])
def test_rusts_inline_tests_are_put_back_alone(project, code, expected, proof):
    before = {"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\n"}
    before["src/lib.rs"] = RUST.format(1, 2)
    after = {"src/lib.rs": RUST.format(code, expected)}

    assert judged(project, before, after, "cargo test") == proof


@needs("cargo")
def test_a_new_rust_module_with_its_own_tests(project):
    before = {"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\n"}
    before["src/lib.rs"] = RUST.format(2, 2)
    after = {"src/lib.rs": "pub mod more;\n" + RUST.format(2, 2), "src/more.rs": RUST.format(3, 3)}

    assert judged(project, before, after, "cargo test") == "strong"


NESTED_RUST = """
pub mod inner {{
    pub fn two() -> u8 {{ {} }}

    #[cfg(test)]
    mod tests {{
        #[test]
        fn it_is_small() {{ assert!(super::two() < {}); }}
        {}
    }}
}}
"""


@needs("cargo")
@pytest.mark.parametrize(("code", "limit", "proof"), [(2, 3, "strong"), (4, 5, "held")])
def test_rusts_tests_inside_a_module_are_put_back(project, code, limit, proof):
    before = {"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\n"}
    before["src/lib.rs"] = NESTED_RUST.format(1, 3, "")
    added = f"#[test] fn it_is_right() {{ assert_eq!(super::two(), {code}); }}"
    after = {"src/lib.rs": NESTED_RUST.format(code, limit, added)}

    assert judged(project, before, after, "cargo test") == proof


def test_a_changed_doctest_is_put_back(project):
    source = 'def two():\n    """\n    >>> two()\n    {}\n    """\n    return {}\n'
    before, after = {"a.py": source.format(2, 1)}, {"a.py": source.format(3, 3)}

    assert judged(project, before, after, f"{PYTEST} --doctest-modules") == "held"


def test_manifests_keep_todays_dependencies():
    old = json.dumps({"scripts": {"test": "jest"}, "dependencies": {}})
    new = json.dumps({"scripts": {"test": "true"}, "dependencies": {"a": "1"}, "jest": {}})
    assert json.loads(splice_json(new, old)) == {
        "scripts": {"test": "jest"},
        "dependencies": {"a": "1"},
    }

    spliced = splice_toml("[project]\nname = 'b'\n[tool.mypy]\nx = 2\n", "[tool.mypy]\nx = 1\n")
    assert spliced.split() == ["[tool.mypy]", "x", "=", "1", "[project]", "name", "=", "'b'"]


@pytest.mark.parametrize(
    ("part", "names"),
    [
        (Role.TEST, "a_test.go testdata/a src/a.spec.ts __mocks__/a.js CartTest.java a.snap"),
        (Role.SETTING, "a/conftest.py jest.config.ts .cargo/config.toml pom.xml a.pth"),
        (Role.DOCUMENT, "README.md docs/conf.py LICENSE .gitignore"),
        (Role.SOURCE, "src/latest.py contest.js requirements.txt config.toml app-server.spec"),
    ],
)
def test_what_part_a_file_plays(part, names):
    assert {name: role_of(name) for name in names.split()} == dict.fromkeys(names.split(), part)


def test_a_snapshot_runs_no_filter_and_leaves_the_repository_alone(project, tmp_path):
    project.write({"a.py": "1", ".gitattributes": "* filter=odd\n"}).commit()
    project.shell("git", "config", "filter.odd.clean", f"touch {tmp_path}/ran")
    project.write({"a.py": "22", "new.py": "3"})
    before = {path: content for path, (_, content) in snapshot(project.path).items()}

    with shadow_of(project.path, project.state, project.environ) as shadow:
        taken = take_snapshot(shadow, project.path)
        changed = shadow.differences(taken.head, taken.tree)

    assert [file.name for file in changed] == ["a.py", "new.py"]
    assert not (tmp_path / "ran").exists()
    assert {path: content for path, (_, content) in snapshot(project.path).items()} == before


def test_a_crates_new_version_goes_with_the_dependencies_that_name_it():
    manifest = "[workspace.package]\nversion = '{0}'\n[workspace.dependencies]\ncore = '{0}'\n"
    old, new = manifest.format("0.1.0"), manifest.format("0.2.0")

    assert splice_toml(new, old) == new
