"""A command that exits 0 proves only the checks whose failure it would have shown."""

import json

import pytest

from tests.verify.conftest import PASSING, needs, needs_sandbox

UNUSED_IMPORT = {"shop.py": "import os\n", "test_shop.py": PASSING}


@needs_sandbox
@pytest.mark.parametrize("line", ["ruff check .; pytest -q", "ruff check -s . || true; pytest -q"])
def test_tests_do_not_vouch_for_the_lint_before_them(project, line):
    project.write(UNUSED_IMPORT)

    assert project.verify(line, kind="lint").verdict == "unverifiable"
    assert project.verify(line, kind="tests").verdict == "verified"


@needs_sandbox
@pytest.mark.parametrize("line", ["set -e; ruff check .; pytest", "ruff check . || exit 1; pytest"])
def test_a_line_that_keeps_the_status_proves_its_lint(project, line):
    project.write({"test_shop.py": "def test_one():\n    pass\n"})

    assert project.verify(line, kind="lint").verdict == "verified"


@needs("make")
def test_an_error_that_make_ignores(project):
    project.write(UNUSED_IMPORT | {"Makefile": "check:\n\t-ruff check .\n\tpytest -q\n"})

    assert project.verify("make check", kind="lint").verdict == "unverifiable"


@needs("npm", "tsc")
def test_a_build_that_swallows_its_status(project):
    project.write({"package.json": json.dumps({"scripts": {"build": "tsc a.ts || true"}})})

    assert project.write({"a.ts": "let = ("}).verify("npm run build").verdict == "unverifiable"


@needs("make")
def test_one_report_does_not_speak_for_a_runner_that_died(project):
    project.write({"Makefile": "test:\n\tfor d in a b; do (cd $$d && pytest -q); done\n"})
    project.write({"a/conftest.py": "import gone", "b/test_b.py": PASSING})
    assert project.verify("make test").verdict == "unverifiable"

    project.write({"Makefile": "test:\n\tpytest --version && pytest -h && pytest -q b\n"})
    assert project.verify("make test").verdict == "verified"


@needs("make")
@pytest.mark.parametrize(
    ("recipe", "verdict"),
    [("pytest -q; python b.py; true", "unverifiable"), ("python b.py; pytest -q", "verified")],
)
def test_a_printed_failure_counts_if_the_status_is_forced(project, recipe, verdict):
    project.write({"Makefile": f"test:\n\t{recipe}\n", "b.py": "print('1 failed')"})

    assert project.write({"test_a.py": PASSING}).verify("make test").verdict == verdict


@needs_sandbox
@pytest.mark.parametrize("load", [". scripts/env.sh", 'source "$(dirname "$0")/env.sh"'])
def test_an_error_in_a_helper_is_not_an_error_in_the_source(project, load):
    project.write({"scripts/env.sh": "A=1\n", "shop.py": ""})
    project.write({"scripts/test.sh": f"set -e\n{load}\necho '22 passed'\n"})

    assert project.verify("bash scripts/test.sh", 22).verdict == "unverifiable"
