"""What a clean copy holds, what it lacks, and that nothing outlives it."""

import subprocess
import sys
import time

import psutil
import pytest

from scanner.settings import Limits
from tests.verify.conftest import PASSING, needs
from verify.trees import tree_id

USES_SHOP = "import shop\ndef test_it(): assert shop.PRICE == 2"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_tree_is_its_contents_without_notes_and_caches(project):
    def tree():
        return tree_id(project.path, project.state, project.environ)

    project.write({"a.py": "1"}).commit()
    first = tree()
    project.write({"handoff-2.MD": "", ".claude/memory/a.md": "", "__pycache__/a.pyc": ""})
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
        ("import _version", ("_version.py",), ()),
        ("import some_third_party", (), ()),
        ("raise ConnectionRefusedError(111, 'Connection refused')", (), ()),
    ],
)
def test_what_only_the_author_has_raises_no_false_alarm(project, body, files, variables):
    project.environ["SHOP_DB"] = "test"
    project.write({".env": "API_URL=x", "_version.py": "", ".gitignore": ".env\n_version.py"})

    judgement = project.write({"test_it.py": f"import os\ndef test_it(): {body}"}).verify()

    assert judgement.verdict == "unverifiable"
    assert (judgement.run.missing_files, judgement.run.missing_variables) == (files, variables)


def test_settings_supply_what_was_missing(project):
    test = "import os\ndef test_it(): open('.env'), os.environ['SHOP_DB']"
    site = project.site(copy_ignored=(".env",), env={"SHOP_DB": "test"})

    assert project.write({".env": "", "test_it.py": test}).verify(site=site).verdict == "verified"


def test_a_timeout_is_unverifiable(project):
    project.write({"test_it.py": "import time\ndef test_it(): time.sleep(600)"})

    assert project.verify(site=project.site(Limits(run_seconds=0.5))).reason.startswith("timeout")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can adopt detached processes")
def test_killing_the_verifier_ends_detached_processes_and_removes_the_copy(project, tmp_path):
    mark = tmp_path / "pid"
    test = f"""
        import pathlib, subprocess
        def test_it():
            server = subprocess.Popen(["sleep", "600"], start_new_session=True)
            pathlib.Path({str(mark)!r}).write_text(str(server.pid))
            server.wait()
    """
    project.write({"test_it.py": test})
    script = (
        "import os, sys; from pathlib import Path; from verify.runs import Request, Site, execute\n"
        "from scanner.settings import Limits; from verify.settings import VerifySettings\n"
        "shop, *state = map(Path, sys.argv[1:])\n"
        "execute(Request(shop, 'pytest'), Site(VerifySettings(), Limits(), os.environ, *state))"
    )
    site = project.site()
    argv = [sys.executable, "-c", script, project.path, site.cache, site.scratch]
    with subprocess.Popen(argv, env=project.environ) as verifier:
        try:
            eventually(lambda: mark.exists() and mark.read_text())
        finally:
            verifier.kill()

    eventually(lambda: not list(site.scratch.iterdir()))
    assert not psutil.pid_exists(int(mark.read_text()))
