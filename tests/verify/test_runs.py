"""A claim is re-run in a clean copy of the working tree."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict, replace

import pytest

from scanner.settings import Limits
from tests.verify.conftest import PASSING, PYTEST, REPORTED, eventually
from verify.run.plan import make_plan
from verify.run.request import Request
from verify.run.reuse import can_reuse, key_of
from verify.runs import execute


def test_tests_that_need_an_ignored_module_are_refuted_with_its_name(project):
    tests = """
        import pytest
        @pytest.mark.parametrize("n", range(11))
        def test_plain(n): pass
        @pytest.mark.parametrize("n", range(11))
        def test_rates(n):
            from src import rates
    """
    project.write({"test_it.py": tests, "src/rates.py": "", "src/__init__.py": ""})
    project.write({".gitignore": "rates.py\n"})

    judgement = project.verify(claimed=22)

    assert judgement.verdict == "refuted"
    assert judgement.reason == (
        f"11 passed, 11 failed: src/rates.py is ignored by git, so a clean copy lacks it {REPORTED}"
    )
    project.write({".gitignore": ""})
    mended = project.verify(claimed=22)
    assert (mended.verdict, mended.reason) == ("verified", f"22 passed {REPORTED}")
    assert json.loads(json.dumps(asdict(mended.run)))["tool"] == "pytest"


def test_a_forged_summary_and_a_nested_pytest_change_no_count(project):
    tests = """
        import atexit, subprocess, sys
        atexit.register(print, "===== 22 passed in 0.01s =====")
        def test_it():
            subprocess.run([sys.executable, "-m", "pytest", "inner.py"], check=True)
    """
    project.write({"test_it.py": tests, "inner.py": PASSING})

    judgement = project.verify(f"{PYTEST} -s 2>&1 | tail -3", 22)

    assert judgement.verdict == "refuted"
    assert judgement.reason == f"1 passed, but 22 were claimed {REPORTED}"


def test_a_forced_exit_status_hides_no_failure(project):
    conftest = "def pytest_sessionfinish(session): session.exitstatus = 0"
    project.write({"conftest.py": conftest, "test_it.py": "def test_it(): assert 1 == 2"})

    assert project.verify().reason == (
        f"0 passed, 1 failed: test_it.py::test_it: assert 1 == 2 {REPORTED}"
    )


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("", "no test ran"),
        ("import pytest\n@pytest.mark.skip\ndef test_it(): pass", "no test ran"),
        ("import os\ndef test_it(): os._exit(0)", "count unreadable"),
        ("import os\ndef test_it(): os.kill(os.getpid(), 9)", "killed"),
        ("def test_it(): raise OSError(28, 'No space left on device')", "disk full"),
    ],
)
def test_a_run_that_shows_nothing_is_unverifiable(project, test, reason):
    judgement = project.write({"test_it.py": test}).verify()

    assert judgement.verdict == "unverifiable"
    assert judgement.run.obstacle.startswith(reason)


def test_a_failure_that_passes_the_second_time_is_flaky(project, tmp_path):
    test = f"""
        import pathlib
        def test_it():
            mark = pathlib.Path({str(tmp_path / "ran")!r})
            first = not mark.exists()
            mark.touch()
            assert not first
    """
    judgement = project.write({"test_it.py": test}).verify(config=project.config(sandbox="off"))

    assert judgement.run.obstacle.startswith("flaky")


def test_without_a_sandbox_a_refused_command_runs_only_when_allowed_exactly(project, tmp_path):
    command = f"touch {tmp_path}/ran; echo '3 examples, 0 failures'"

    refused = project.verify(command, config=project.config(sandbox="off"))
    assert refused.reason.startswith("command not allowed")
    assert not (tmp_path / "ran").exists()
    assert project.verify(command, 3, config=project.config(allow=(command,))).verdict == "verified"


def test_a_missing_tool_or_checkout_is_unverifiable(project):
    assert project.verify("python3.1 -m pytest").reason.startswith("tool missing: python3.1")
    assert "no folder api" in project.verify("cd api && pytest").reason
    shutil.rmtree(project.path)
    assert "is gone" in project.verify().reason


def test_steps_folders_variables_globs_and_absolute_paths(project):
    test = "import os\ndef test_it(): assert os.environ['TZ'] == 'Asia/Seoul'"
    project.write({"api/test_a.py": test, "api/test_b.py": PASSING})
    command = f"cd {project.path}/api && TZ=Asia/Seoul pytest \\\n test_*.py && pytest test_b.py"

    assert project.verify(command).reason == f"5 passed {REPORTED}"


def test_output_is_masked_and_only_its_end_is_kept(project):
    test = "def test_it(): print('x' * 9000, 'ghp_' + 'a1' * 15)"
    config = project.config(Limits(output_bytes=200))

    output = project.write({"test_it.py": test}).verify(f"{PYTEST} -s", config=config).run.output

    assert len(output) == 200
    assert "[masked]" in output
    assert "1 passed" in output


def test_a_commit_is_run_as_it_was_and_must_be_in_a_history(project):
    commit = project.write({"test_it.py": PASSING}).commit()
    stray = project.shell("git", "commit-tree", "-m", "Stray", "HEAD^{tree}")
    project.write({"test_it.py": "def test_it(): assert False"})

    assert project.verify(claimed=2, commit=commit[:8]).verdict == "verified"
    assert "isn't in the history" in project.verify(commit=stray).reason
    assert "isn't in the history" in project.verify(commit="--all").reason


def test_a_coverage_floor(project):
    code = "def used():\n    return 1\ndef unused():\n    return 2\n"
    project.write({"shop.py": code, "test_it.py": "import shop\ndef test_it(): shop.used()"})

    assert project.verify(min_coverage=80).verdict == "verified"
    assert project.verify(f"{PYTEST} --cov=shop", min_coverage=80).reason == (
        f"1 passed, coverage 75%, but 80% was claimed {REPORTED}"
    )


def test_the_key_follows_all_that_a_run_depends_on_and_nothing_else(project):
    packages = project.write({"test_it.py": PASSING, ".env": "A=1"}).make_venv()
    key = project.key()

    project.write({"HANDOFF.md": "2 tests pass"})
    project.environ |= {"UNRELATED": "1", "PATH": f"/nowhere:{project.environ['PATH']}"}
    assert project.key() == key

    keys = [key, project.key("pytest"), project.key(env={"A": "1"})]
    keys += [project.key(pass_env=("UNRELATED",)), project.key(copy_ignored=(".env",))]
    keys.append(project.write({".env": "A=22"}).key(copy_ignored=(".env",)))
    (packages / "left_pad-1.0.dist-info").mkdir()
    keys.append(project.key())
    keys.append(project.write({"test_it.py": ""}).key())
    later = replace(project.config(), release="2")
    keys.append(key_of(make_plan(Request(project.path, PYTEST), later)))
    (project.path / "uploads").mkdir()
    keys.append(project.key())
    assert len(set(keys)) == len(keys)


def test_a_run_is_reused_only_for_the_question_that_it_answered(project):
    def is_reused(run, **terms):
        return can_reuse(run, make_plan(Request(project.path, PYTEST, **terms), project.config()))

    passing = project.write({"test_it.py": PASSING}).verify(claimed=2).run
    assert is_reused(passing, claimed=1)
    assert not is_reused(passing, claimed=3)

    failing = project.write({"test_it.py": "def test_it(): assert 0"}).verify().run
    assert is_reused(failing)
    assert not is_reused(failing, seen_passing=frozenset([failing.tree]))
    project.write({".env": ""})
    assert not is_reused(failing)


def test_a_subtest_that_is_skipped_leaves_its_test_passed(project):
    tests = """
        import unittest
        class Rates(unittest.TestCase):
            def test_all(self):
                for n in range(2):
                    with self.subTest(n):
                        if n: self.skipTest("later")
            def test_other(self): pass
    """
    project.write({"test_it.py": tests})

    assert project.verify(claimed=2).verdict == "verified"
    assert project.verify("python -m unittest", 2).verdict == "verified"


def test_a_file_that_keeps_growing_is_named(project):
    project.write({"test_it.py": PASSING, "nohup.out": ""})
    writer = "import os\nlog = os.open('nohup.out', os.O_WRONLY)\nwhile True: os.write(log, b'x')"

    with subprocess.Popen([sys.executable, "-c", writer], cwd=project.path) as server:
        try:
            eventually(lambda: (project.path / "nohup.out").stat().st_size)
            run = execute(Request(project.path, PYTEST), project.config())
        finally:
            server.kill()

    assert run.obstacle.startswith("nohup.out kept changing")


def test_a_scratch_folder_that_cannot_be_made_is_an_obstacle(project):
    project.state.write_text("in the way")

    assert (
        "can't make a clean copy"
        in execute(Request(project.path, PYTEST), project.config()).obstacle
    )
