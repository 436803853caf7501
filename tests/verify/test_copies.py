"""What a clean copy holds, what it lacks, and that nothing outlives it."""

import json
import subprocess
import sys
import time

import psutil
import pytest

from scanner.settings import Limits
from tests.verify.conftest import PASSING, needs
from verify.copy.tree import tree_id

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
        "import os, sys; from pathlib import Path; from verify.runs import execute\n"
        "from verify.plan import Request, RunConfig\n"
        "from scanner.settings import Limits; from verify.settings import VerifySettings\n"
        "shop, *state = map(Path, sys.argv[1:])\n"
        "config = RunConfig(VerifySettings(), Limits(), os.environ, *state)\n"
        "execute(Request(shop, 'pytest'), config)"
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
