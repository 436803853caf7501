"""What a clean copy holds, what it lacks, and that nothing outlives it."""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from scanner.settings import Limits
from tests.verify.conftest import PASSING, eventually, needs
from verify.files.tree import tree_id
from verify.run.copy.slots import plain_folder

USES_SHOP = "import shop\ndef test_it(): assert shop.PRICE == 2"


def test_a_tree_is_its_contents_without_notes_and_caches(project):
    def tree():
        return tree_id(project.path, project.state, project.environ, [project.path / "notes"])

    project.write({"a.py": "1"}).commit()
    first = tree()
    project.write({"handoff-2.MD": "", "notes/a.md": "", "__pycache__/a.pyc": ""})
    assert tree() == first
    project.shell("git", "update-index", "--assume-unchanged", "a.py")
    project.write({"a.py": "2"})
    assert tree() != first


def test_a_worktree_tests_its_own_code_through_the_main_editable_install(project, tmp_path):
    project.write({"src/shop/__init__.py": "PRICE = 1", "test_it.py": USES_SHOP}).commit()
    (project.make_venv() / "shop.pth").write_text(f"{project.path}/src\n")
    project.shell("git", "worktree", "add", "-q", str(tmp_path / "coupon"))
    worktree = project.at(tmp_path / "coupon").write({"src/shop/__init__.py": "PRICE = 2"})

    assert worktree.verify().verdict == "verified"
    assert project.verify().verdict == "refuted"


def test_a_submodule_comes_along_with_its_edits(project, tmp_path):
    library = project.at(tmp_path / "library").write({"__init__.py": "PRICE = 1"})
    library.shell("git", "init", "-q")
    library.commit()
    add = ("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "shop")
    project.shell("git", *add)
    project.write({"shop/__init__.py": "PRICE = 2", "test_it.py": USES_SHOP})

    assert project.verify().verdict == "verified"

    project.at(project.path / "shop").commit()
    commit = project.commit()
    project.shell("git", "worktree", "add", "-q", str(tmp_path / "coupon"))
    worktree = project.at(tmp_path / "coupon")
    assert worktree.verify(commit=commit).verdict == "verified"
    assert worktree.verify().run.obstacle.startswith("the submodule shop isn't checked out")


def test_a_folder_that_is_no_repository(folder):
    folder.write({"test_it.py": PASSING}).make_venv()

    assert folder.verify(claimed=2).verdict == "verified"


@needs("node")
def test_a_workspace_package_comes_from_the_copy(project):
    project.write({"lib/index.js": "require('./rates')", "lib/rates.js": ""})
    project.write({"a.test.js": "require('node:test')('it', () => { require('lib') })"})
    project.write({".gitignore": "node_modules\nrates.js\n", "node_modules/other/index.js": ""})
    (project.path / "node_modules" / "lib").symlink_to("../lib")

    assert "lib/rates.js is ignored by git" in project.verify("node --test").reason


@pytest.mark.parametrize(
    ("body", "files", "variables"),
    [
        ("open('.env')", (".env",), ()),
        ("os.environ['API_URL']", (".env",), ()),
        ("os.environ['SHOP_DB']", (), ("SHOP_DB",)),
        ("import local_settings", ("local_settings.py",), ()),
        ("import some_third_party", (), ()),
        ("raise ConnectionRefusedError(111, 'Connection refused')", (), ()),
    ],
)
def test_what_only_the_author_has_raises_no_false_alarm(project, body, files, variables):
    project.environ["SHOP_DB"] = "test"
    project.write({".env": "API_URL=x", "local_settings.py": "", ".gitignore": ".env\nlocal_*"})

    judgement = project.write({"test_it.py": f"import os\ndef test_it(): {body}"}).verify()

    assert judgement.verdict == "unverifiable"
    assert (judgement.run.missing_files, judgement.run.missing_variables) == (files, variables)


def test_settings_supply_what_was_missing(project):
    test = "import os\ndef test_it(): open('.env'), os.environ['SHOP_DB']"
    config = project.config(copy_ignored=(".env",), env={"SHOP_DB": "test"})

    assert (
        project.write({".env": "", "test_it.py": test}).verify(config=config).verdict == "verified"
    )


def test_a_timeout_is_unverifiable(project):
    project.write({"test_it.py": "import time\ndef test_it(): time.sleep(600)"})

    assert project.verify(config=project.config(Limits(run_seconds=0.5))).reason.startswith(
        "timeout"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can adopt detached processes")
@pytest.mark.parametrize("sandbox", ["auto", "off"])
@pytest.mark.parametrize("victim", ["verifier", "warden"])
def test_killing_our_process_ends_all_of_the_runs(project, sandbox, victim):
    test = (
        "import subprocess\ndef test_it(): subprocess.run(['sleep', '600'], start_new_session=True)"
    )
    project.write({"test_it.py": test})
    script = (
        "import os, sys; from pathlib import Path; from verify.runs import execute\n"
        "from verify.run.request import Request, RunConfig\n"
        "from scanner.settings import Limits; from verify.settings import VerifySettings\n"
        "shop, *state = map(Path, sys.argv[1:])\n"
        f"config = RunConfig(VerifySettings(sandbox={sandbox!r}), Limits(), os.environ, *state)\n"
        "execute(Request(shop, 'pytest'), config)"
    )
    config = project.config()
    argv = [sys.executable, "-c", script, project.path, config.cache, config.scratch]
    with psutil.Popen(argv, env=project.environ) as verifier:
        try:
            eventually(lambda: "sleep" in names_of(verifier.children(recursive=True)))
            run = verifier.children(recursive=True)
            (verifier if victim == "verifier" else run[0]).kill()

            eventually(lambda: not names_of(run))
        finally:
            verifier.kill()


def names_of(processes):
    """Those that are still alive."""
    names = []
    for process in processes:
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                names.append(process.name())
    return names


def install_snapshot(project, files, origin=None):
    """Leave in the environment what a plain `pip install` of the project would."""
    packages = project.at(project.make_venv()).write(files)
    packages.write({"shop-1.dist-info/RECORD": "".join(f"{name},,\n" for name in files)})
    if origin:
        packages.write({"shop-1.dist-info/direct_url.json": json.dumps({"url": origin.as_uri()})})


@pytest.mark.parametrize(
    ("source", "is_from_folder", "built", "verdict"),
    [
        ("src/shop", True, {}, "refuted"),
        ("lib/shop", False, {}, "refuted"),
        ("renamed", True, {}, "unverifiable"),
        ("src/shop", True, {"shop/_native.so": ""}, "unverifiable"),
    ],
)
def test_an_installed_snapshot_verifies_nothing(project, source, is_from_folder, built, verdict):
    project.write({f"{source}/__init__.py": "PRICE = 3", "test_it.py": USES_SHOP})
    project.write({"pyproject.toml": '[project]\nname = "Shop"\n'})
    installed = {"shop/__init__.py": "PRICE = 2", **built}
    install_snapshot(project, installed, project.path if is_from_folder else None)

    assert project.verify().verdict == verdict


@pytest.mark.parametrize(
    ("condition", "lacks"), [("os.path.exists('.env')", ".env"), ("URL", "SHOP_DB")]
)
def test_a_test_skipped_for_what_only_the_author_has_refutes_no_count(project, condition, lacks):
    project.environ["SHOP_DB"] = "test"
    skipped = f"@pytest.mark.skipif(not {condition}, reason='no data')\ndef test_data(): pass"
    head = "import os, pytest\nURL = os.getenv('SHOP_DB')\n"
    project.write({".env": "", "test_it.py": head + PASSING + skipped})

    judgement = project.verify(claimed=3)

    assert judgement.verdict == "unverifiable"
    assert lacks in judgement.reason


def test_a_command_from_another_folder_refutes_nothing_but_a_deleted_test_does(project):
    project.write({"api/tests/test_it.py": PASSING})

    assert "tests/test_it.py is in api" in project.verify("pytest tests/test_it.py").run.obstacle
    assert project.verify("pytest tests/test_gone.py").verdict == "refuted"


def test_tests_in_worker_processes_hide_no_installed_snapshot(project):
    project.write({"renamed/__init__.py": "PRICE = 3", "test_it.py": USES_SHOP})
    install_snapshot(project, {"shop/__init__.py": "PRICE = 2"}, project.path)

    assert "from outside the clean copy" in project.verify("python -m pytest -n 1").run.obstacle


def test_the_copy_has_the_branches_and_the_index(project):
    test = """
        from subprocess import check_output
        def git(*words): return check_output(["git", *words], text=True).split()
        def test_it():
            assert git("branch", "--show-current") == ["coupon"]
            assert git("diff", "--name-only", "trunk") == ["a.py", "staged.py"]
            assert git("diff-files", "--name-only") == []
            assert git("describe", "--tags", "--abbrev=0") == ["v1"]
            git("commit", "-m", "Only in the copy", "--author", "a <a@example.com>")
    """
    project.shell("git", "checkout", "-qb", "trunk")
    project.write({"a.py": "1", "test_it.py": test, "HANDOFF.md": "A tracked note"}).commit()
    project.shell("git", "tag", "v1")
    project.shell("git", "checkout", "-qb", "coupon")
    project.write({"a.py": "2"}).commit()
    project.write({"staged.py": ""}).shell("git", "add", "staged.py")
    identity = {"GIT_COMMITTER_NAME": "a", "GIT_COMMITTER_EMAIL": "a@example.com"}

    assert project.verify(config=project.config(env=identity)).verdict == "verified"


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a checkout to another user")
def test_a_checkout_of_another_user_that_safe_directory_names(project):
    project.write({"test_it.py": PASSING}).commit()
    project.shell("git", "config", "--global", "safe.directory", str(project.path))
    project.shell("chown", "-R", "12345", ".")

    assert project.verify(claimed=2).verdict == "verified"


def test_empty_folders_come_along(project):
    test = "def test_it(): open('logs/a', 'w'), open('uploads/new/a', 'w')"
    project.write({".gitignore": "logs/", "test_it.py": test})
    for name in ("logs", "uploads/new"):
        (project.path / name).mkdir(parents=True)
    trials = project.count_trials()

    assert (project.verify().verdict, trials()) == ("verified", 1)


@pytest.mark.parametrize("state", ["/home/a/Application Support/mesh", "/home/a/.local/state/mesh"])
def test_copies_get_a_path_with_no_space_and_no_hidden_folder(state):
    assert re.fullmatch(r"[\w/-]+", str(plain_folder(Path(state))))
    assert plain_folder(Path("/srv/mesh-1.0")) == Path("/srv/mesh-1.0")


@needs("go")
def test_a_sibling_path_dependency_is_reached_and_is_part_of_the_key(project, tmp_path):
    module = "module shop\ngo 1.19\nrequire rates v0.0.0\nreplace rates => ../libs/rates\n"
    test = """
        package shop
        import ("rates"; "testing")
        func TestIt(t *testing.T) { if rates.Tax != 2 { t.Fail() } }
    """
    project.write({"go.mod": module, "a_test.go": test})
    sibling = project.at(tmp_path / "libs/rates").write({"go.mod": "module rates\ngo 1.19\n"})
    sibling.write({"a.go": "package rates\nconst Tax = 2"})

    passing = project.verify("go test ./...", 1)
    sibling.write({"a.go": "package rates\nconst Tax = 3"})

    assert passing.verdict == "verified"
    assert project.key("go test ./...") != passing.run.key


@needs("node")
class TestDependencies:
    @staticmethod
    def node_test(project, body):
        head = "const fs = require('fs'), assert = require('assert');"
        return project.write({"a.test.js": f"{head} require('node:test')('it', () => {{{body}}})"})

    def test_they_resolve_inside_the_copy(self, project):
        project.write({"node_modules/rates/index.js": ""})
        self.node_test(project, "assert(require.resolve('rates').startsWith(process.cwd() + '/'))")

        assert project.verify("node --test").verdict == "verified"

    def test_what_a_run_does_to_them_reaches_neither_the_user_nor_the_next_run(self, project):
        project.write({"node_modules/rates/index.js": "", "node_modules/.lock.json": "1"})
        self.node_test(
            project,
            "fs.rmSync('node_modules/rates/index.js'); fs.mkdirSync('node_modules/new');"
            "fs.writeFileSync('node_modules/.lock.json', '2')",
        )

        assert [project.verify("node --test").verdict for _ in range(2)] == ["verified"] * 2

    def test_a_package_that_the_user_replaces_is_the_next_runs(self, project):
        project.write({"node_modules/rates/lib/a.js": "module.exports = 1"})
        self.node_test(project, "assert.equal(require('rates/lib/a'), 1)")
        assert project.verify("node --test").verdict == "verified"

        (project.path / "node_modules/rates/lib/a.js").unlink()
        project.write({"node_modules/rates/lib/a.js": "module.exports = 2"})

        assert project.verify("node --test").verdict == "refuted"
