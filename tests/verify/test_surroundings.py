"""What lies round a checkout: its history, its other worktrees and its sibling projects."""

import json
from pathlib import Path

import pytest

from tests.verify.conftest import PASSING, PYTEST, needs, needs_sandbox, snapshot
from verify.run.plan import make_plan
from verify.run.request import Request
from verify.run.reuse import can_reuse
from verify.runners import yarn

ASKS_GIT = "import subprocess\ndef test_a(): subprocess.run({!r}.split(), check=True)"


def is_reused(project, run):
    return can_reuse(run, make_plan(Request(project.path, PYTEST), project.config()))


@pytest.mark.parametrize(("test", "reused"), [(PASSING, True), (ASKS_GIT.format("git tag"), False)])
@pytest.mark.parametrize("step", ["git tag v1", "git rm -q --cached test_a.py"])
def test_a_new_tag_or_index_makes_a_new_run_only_if_git_was_used(project, test, reused, step):
    project.write({"test_a.py": test}).commit()
    run = project.verify().run
    assert is_reused(project, run)

    project.shell(*step.split())

    assert is_reused(project, run) is reused


def test_a_remote_can_be_read_but_not_pushed_to(project, tmp_path):
    project.shell("git", "init", "-q", "--bare", str(tmp_path / "origin"))
    project.shell("git", "remote", "add", "origin", str(tmp_path / "origin"))
    project.write({"test_a.py": ASKS_GIT.format("git remote get-url origin")}).commit()
    assert project.verify().verdict == "verified"

    project.write({"test_a.py": ASKS_GIT.format("git push origin HEAD")}).verify()

    assert project.shell("git", "ls-remote", "origin") == ""


@needs_sandbox
def test_a_command_that_goes_into_another_checkout_is_not_judged_by_this_one(project):
    project.write({".gitignore": "trees/\n", "test_a.py": PASSING}).commit()
    project.shell("git", "worktree", "add", "-q", "trees/b")
    worktree = project.at(project.path / "trees/b")

    from_main = project.verify(f"cd trees/b && {PYTEST}")
    from_worktree = worktree.verify(f"cd {project.path} && {PYTEST}")

    assert "another checkout" in from_main.run.obstacle
    assert "another checkout" in from_worktree.run.obstacle


@pytest.fixture
def sibling(project, tmp_path):
    project.write({"package.json": json.dumps({"dependencies": {"lib": "file:../lib"}})})
    lib = project.at(tmp_path / "lib").write({"package.json": "{}", ".gitignore": "dist\n"})
    lib.shell("git", "init", "-q")
    return lib.write({"dist/a.js": "1", "config/.env": "KEY=made-up"})


def test_a_siblings_output_is_part_of_the_key(project, sibling):
    before = project.key()

    sibling.write({"dist/a.js": "22"})

    assert project.key() != before


def test_a_run_does_not_write_into_a_sibling(project, sibling):
    project.write({"test_a.py": "def test_a(): open('../lib/dist/a.js', 'r+').write('2')"})
    before = snapshot(sibling.path)

    assert project.verify().verdict == "verified"
    assert snapshot(sibling.path) == before


@needs_sandbox
def test_the_sandbox_hides_a_siblings_credentials(project, sibling):
    (project.path / "node_modules").mkdir()
    (project.path / "node_modules/lib").symlink_to("../../lib")

    run = project.verify("cat ../lib/config/.env node_modules/lib/config/.env; exit 1").run

    assert run.exit_code == 1
    assert "made-up" not in run.output


def test_plug_n_play_finds_the_global_cache_from_the_copy():
    def table(*paths):
        return json.dumps([{"packageLocation": path} for path in paths])

    old = table("./", "../.yarn/a.zip/a/", "./.yarn/__virtual__/b-1/2/.yarn/b.zip/b/")

    new = yarn.RUNNERS[0].relocate(old, Path("/home/shop"), Path("/tmp/shop"))

    assert new == table(
        "./", "../../home/.yarn/a.zip/a/", "./.yarn/__virtual__/b-1/3/home/.yarn/b.zip/b/"
    )


def test_a_switch_from_an_env_file_is_asked_for(project):
    project.write({".env": "COUPONS=on\n"})
    project.write({"shop.py": "import os\nPRICE = 9 if os.getenv('COUPONS') == 'on' else 10\n"})
    project.write({"test_a.py": "import shop\ndef test_a(): assert shop.PRICE == 9"})

    assert project.verify().run.missing_files == (".env",)


@needs_sandbox
def test_a_tests_own_refusal_is_not_blamed_on_the_sandbox(project):
    project.write({"test_a.py": "def test_a(): raise OSError('Permission denied: not an admin')"})

    assert project.verify(f"true; {PYTEST}").verdict == "refuted"


@needs("npm")
def test_a_project_whose_packages_were_never_installed(project):
    manifest = {"scripts": {"test": "exit 1"}, "devDependencies": {"vitest": "*"}}

    run = project.write({"package.json": json.dumps(manifest)}).verify("npm test").run

    assert run.obstacle.startswith("dependency missing")
