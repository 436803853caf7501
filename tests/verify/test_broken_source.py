"""A command that also passes on broken source has checked nothing."""

import json

import pytest

from tests.verify.conftest import needs, needs_sandbox
from verify.run.plan import Request, make_plan
from verify.run.scripts import follow

ESLINT = {"eslint.config.js": "module.exports = [{}];", "src/a.js": "1;"}
OPTIONS = {"lib": ["es5"], "types": [], "skipLibCheck": True, "composite": True}


def scripts(**commands):
    return {"package.json": json.dumps({"scripts": commands})}


@needs("tsc")
def test_a_tsconfig_that_only_holds_references(project):
    project.write({"tsconfig.json": '{"files": [], "references": [{"path": "app.json"}]}'})
    project.write({"app.json": json.dumps({"compilerOptions": OPTIONS, "include": ["src"]})})
    project.write({"src/a.ts": "let a: 2 = 1"})

    obstacle = project.verify("tsc --noEmit").run.obstacle

    assert obstacle.startswith("nothing was checked")
    assert "`tsc -b`" in obstacle
    assert project.verify("tsc -b").verdict == "refuted"


@needs("npm", "eslint")
def test_the_answer_follows_the_configuration(project):
    project.write(ESLINT | scripts(lint="eslint ."))
    assert project.verify("npm run lint").verdict == "verified"

    project.write(scripts(lint="eslint . || true"))
    assert project.verify("npm run lint").verdict == "unverifiable"

    project.write(scripts(lint="eslint ."))
    project.write({"eslint.config.js": "module.exports = [{ignores: ['src']}];"})
    assert project.verify("npm run lint").verdict == "unverifiable"


@needs("make")
def test_it_is_asked_once(project):
    project.write({"Makefile": "lint:\n\truff check .\n", "a.py": "x = 1\n"})

    project.verify("make lint")
    judgement = project.write({"a.py": "x = 2\n", "b.py": ""}).verify("make lint")

    assert (judgement.verdict, project.trials) == ("verified", 3)


def test_each_step_must_check_something(project):
    project.write({"a.py": "x = 1\n", "docs/a.txt": ""})

    judgement = project.verify("mypy a.py && ruff check docs")

    assert "`ruff check docs` also passes" in judgement.run.obstacle


@needs_sandbox
@pytest.mark.parametrize(
    ("script", "verdict"),
    [("print('22 tests passed')", "unverifiable"), ("import shop; print('22 passed')", "verified")],
)
def test_a_script_must_notice_more_than_an_error_in_itself(project, script, verdict):
    project.write({"shop.py": "", "run_tests.py": script})

    assert project.verify("python run_tests.py", 22).verdict == verdict


@needs_sandbox
def test_a_script_with_no_count_verifies_a_claim_with_none(project):
    project.write({"shop.py": "", "test.sh": "python shop.py"})

    assert project.verify("sh test.sh").reason == "exit 0"
    assert project.verify("sh test.sh", 3).reason.startswith("count unreadable")

    project.write({"test.sh": "python shop.py && echo '1 failed, 2 passed'"})
    assert project.verify("sh test.sh").verdict == "unverifiable"


@needs("make")
@pytest.mark.parametrize(
    "recipe",
    [
        "sh lint.sh",
        "@python lint.py",
        "true && python lint.py",
        "/usr/bin/env python lint.py shop.py",
    ],
)
def test_a_script_that_a_recipe_starts_is_left_whole(project, recipe):
    project.write({"Makefile": f"lint:\n\t{recipe}\n", "shop.py": "x = 1\n"})
    project.write({"lint.sh": "python lint.py\n", "lint.py": "print('clean')\n"})
    assert project.verify("make lint").reason.startswith("nothing was checked")

    project.write({"lint.py": "import shop\n"})
    assert project.verify("make lint").verdict == "verified"


def test_an_indented_script_is_a_program_and_its_arguments_are_not(project):
    project.write({"Makefile": "lint:\n\tsh lint.sh a.py b.py\n"})
    project.write({"lint.sh": "", "a.py": "", "b.py": ""})

    plan = make_plan(Request(project.path, "make lint"), project.config())

    assert follow(plan).programs == {"lint.sh"}
