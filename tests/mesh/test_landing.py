"""Worktrees are merged early, and main moves only to a commit that has passed."""

import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from mesh.demo.stage import wait_for, write
from mesh.hooks.disturbing_commands import disturbances
from mesh.merging.survey import BranchWatch, take_requests
from mesh.runtime import processes
from mesh.workspace import Workspace
from tests.stories import PYTEST, ask, configure, contract, trust
from tests.verify.conftest import snapshot

SHOP = {
    ".gitignore": "__pycache__/\n.pytest_cache/\nlocal.py\n",
    "shop.py": "A = 1\n\n\nB = 1\n",
    "test_shop.py": "import shop\n\ndef test_a():\n    assert shop.A\n",
}
LINES = "".join(f"line {number}\n" for number in range(30))
TAX = {
    "tax.py": "from shop import B\n\ndef tax():\n    return B\n",
    "test_tax.py": "def test_tax():\n    import tax\n    assert tax.tax()\n",
}


@pytest.fixture
def shop(stage):
    client = stage.start(stage.project("shop", SHOP))
    trust(client)
    return client


@pytest.fixture
def tax(stage, shop):
    return stage.start(stage.worktree(shop.checkout, "tax"))


def commit(client, files):
    for name, text in files.items():
        write(client.checkout / name, text)
    client.stage.git(client.checkout, "add", "-f", *files)
    client.stage.git(client.checkout, "commit", "-qm", "Work")
    return head(client)


def head(client):
    return client.stage.git(client.checkout, "rev-parse", "HEAD").strip()


def land(shop, *options):
    result = shop.stage.mesh("land", "shop@tax", "--json", *options, cwd=shop.checkout)
    return result.exit_code, result.json


def sh(client, script):
    identity = "".join(f"git config user.{key} a@b; " for key in ("name", "email"))
    result = client.stage.run(["sh", "-ec", identity + script], client.checkout)
    assert result.exit_code == 0, result
    return result.stdout


def conflicting_files(shop):
    return [found["files"] for found in shop.mesh("conflicts", "--json").json["conflicts"]]


def contents(folder):
    return {path: content for path, (_, content) in snapshot(folder).items()}


def test_uncommitted_edits_of_one_line_conflict(stage, shop, tax):
    coupon = stage.worktree(shop.checkout, "coupon")
    stage.git(shop.checkout, "config", "merge.odd.driver", f"touch {stage.root}/ran")
    write(shop.checkout / ".git/info/attributes", "* merge=odd\n")
    write(coupon / "shop.py", "A = 1\n\n\nB = 2\n")
    write(tax.checkout / "shop.py", "A = 3\n\n\nB = 1\n")
    assert shop.mesh("conflicts").exit_code == 0
    before = contents(shop.checkout)

    tax.write("shop.py", "A = 1\n\n\nB = 3\n")
    tax.stop()

    assert "shop@coupon's conflict in shop.py (line 4)" in tax.hear("conflict")
    result = shop.mesh("conflicts", "--json")
    found = {"dialogs": ["shop@coupon", "shop@tax"], "files": ["shop.py"], "kind": "text"}
    assert (result.exit_code, result.json["conflicts"]) == (1, [found])
    assert tax.prompt() == ""
    assert contents(shop.checkout) == before
    assert not (stage.root / "ran").exists()


def test_changes_that_pass_alone_and_fail_together(stage, shop, tax):
    commit(tax, TAX)
    commit(shop, {"shop.py": "A = 1\n"})
    assert shop.mesh("conflicts").exit_code == 0

    (found,) = shop.mesh("conflicts", "--run", "--json").json["conflicts"]
    assert (found["dialogs"], found["kind"]) == (["shop@tax", "shop"], "tests")

    before = contents(shop.checkout)
    assert land(shop)[0] == 1
    assert contents(shop.checkout) == before
    assert "ImportError" in tax.hear("wasn't landed")


@pytest.mark.parametrize("main_has_moved", [False, True])
def test_main_moves_to_the_commit_that_passed(stage, shop, tax, main_has_moved):
    work = commit(tax, TAX)
    if main_has_moved:
        commit(shop, {"other.py": ""})
    write(shop.checkout / "notes.txt", "Mine")

    code, landing = land(shop)

    assert (code, landing["landed"], landing["commit"]) == (0, True, head(shop))
    assert (landing["commit"] != work) is main_has_moved
    assert stage.git(shop.checkout, "status", "--porcelain") == "?? notes.txt\n"
    stage.git(shop.checkout, "fsck", "--strict")


def test_it_begins_again_if_main_moves_meanwhile(stage, shop, tax):
    configure(stage, 'verify.sandbox = "off"')
    once = f"[ -e {stage.root}/moved ] || git -C {shop.checkout} commit -qm x --allow-empty"
    moving = f"import os\nos.system({f'{once}; touch {stage.root}/moved'!r})\n"
    stage.git(shop.checkout, "config", "user.name", "A")
    stage.git(shop.checkout, "config", "user.email", "a@example.com")
    commit(tax, TAX | {"conftest.py": moving})

    assert land(shop)[0] == 0
    assert "x" in stage.git(shop.checkout, "log", "--format=%s").split()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo >> ../tax/tax.py", "uncommitted work (tax.py)"),
        ("echo mine > local.py", "would overwrite"),
        ("echo >> shop.py", "would overwrite"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "a merge is under way"),
    ],
)
def test_it_refuses_with_the_cause(stage, shop, tax, script, cause):
    commit(tax, TAX | {"local.py": "", "shop.py": "A = B = 1\n"})
    stage.run(["sh", "-c", script], shop.checkout)
    before = contents(shop.checkout)

    code, landing = land(shop)

    assert (code, landing["landed"], cause in landing["reason"]) == (2, False, True)
    assert contents(shop.checkout) == before


def test_a_held_contract_or_a_conflict_stops_it(stage, shop, tax):
    asked = ask(shop, "shop@tax", "--check", PYTEST)
    commit(tax, {"shop.py": "A = 2\n"})
    tax.mesh("contract", "done", asked, "--untested", "No test can show it")
    assert "held contract" in land(shop)[1]["reason"]

    shop.mesh("contract", "cancel", asked)
    commit(shop, {"shop.py": "A = 3\n"})
    code, landing = land(shop)
    assert (code, "conflicts with main in shop.py" in landing["reason"]) == (1, True)


def test_an_agent_lands_only_where_it_is_allowed(stage, shop, tax):
    commit(tax, TAX)
    assert tax.mesh("land").exit_code == 2

    stage.mesh("trust", "--allow", "mesh land", cwd=shop.checkout)

    assert tax.mesh("land").exit_code == 0


def test_squashed_work_has_landed_and_is_watched_on_main(stage, shop, tax):
    asked = ask(shop, "shop@tax", "--check", PYTEST)
    commit(tax, TAX)
    assert tax.mesh("contract", "done", asked, "--json").json["contract"]["landed"] is False
    assert "Done, but not in main" in stage.mesh("status").stdout

    stage.git(shop.checkout, "merge", "--squash", "tax")
    stage.git(shop.checkout, "commit", "-qm", "Tax")
    good = head(shop)
    assert contract(stage, asked)["landed"] is True
    assert stage.mesh("verify", asked).exit_code == 0
    bad = commit(shop, {"shop.py": "A = 1\n"})

    (need,) = wait_for(lambda: stage.mesh("status", "--json").json["needs"], "the check on main")
    assert (need["id"], f"between {good[:7]} and {bad[:7]}" in need["text"]) == (asked, True)


def test_unlanded_work_whose_worktree_is_gone(stage, shop, tax):
    asked = ask(shop, "shop@tax")
    commit(tax, TAX)
    tax.mesh("contract", "done", asked)

    shutil.rmtree(tax.checkout)

    (need,) = stage.mesh("status", "--json").json["needs"]
    assert (need["kind"], need["id"]) == ("unlanded", asked)


def test_one_session_is_warned_before_it_stashes_anothers_work(stage, shop):
    other = stage.start(shop.checkout)
    other.write("shop.py", "A = 2\n")
    shop.write("mine.py", "")

    def asked(command):
        return shop.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}).stdout

    assert asked("git stash list") == asked("git checkout -- mine.py") == ""
    assert "uncommitted work in shop.py" in asked("git stash")
    assert asked(f"cd {stage.project('other')} && git stash") == ""
    assert "uncommitted work" in asked("git checkout -- mine.py && git -C . reset --hard")
    shop.bash("git stash && false")
    assert 'ran "git stash && false"' in other.prompt()


@pytest.mark.parametrize(
    ("line", "reaches"),
    [
        ("git -c color.ui=never stash", True),
        ("git stash push -m pop", True),
        ("git stash push -m docs", True),
        ("git switch docs", True),
        ("git checkout -b docs", True),
        ("git restore --staged --worktree shop.py", True),
        ("git checkout -- '*.py'", True),
        ("git -C docs checkout -- ../shop.py", True),
        ("git -C docs checkout .", False),
        ("git restore deleted.py", False),
        ("git restore -S shop.py", False),
        ("git clean -fdn", False),
        ("git reset --soft HEAD~", False),
        ("git commit -m stash", False),
    ],
)
def test_which_commands_reach_a_file(tmp_path, line, reaches):
    write(tmp_path / "docs/index.md", "")
    file = str(write(tmp_path / "shop.py", ""))

    assert any(one.reaches(file) for one in disturbances(line, str(tmp_path))) is reaches


@pytest.mark.parametrize(
    ("theirs", "ours", "file"),
    [
        ("git mv d/a c; sed 's/line 3$/x/' c > t; mv t c", "sed 's/line 3$/y/' d/a > t", "c"),
        ("git mv d e", "cp d/a t; echo new > d/new", "e/new"),
    ],
)
def test_a_conflict_is_followed_through_a_rename(stage, shop, theirs, ours, file):
    commit(shop, {"d/a": LINES, "d/b": "b\n"})
    for name, script in (("one", theirs), ("two", f"{ours}; mv t d/a")):
        assert stage.run(["sh", "-ec", script], stage.worktree(shop.checkout, name)).exit_code == 0

    assert conflicting_files(shop) == [[file]]


def test_a_folder_that_was_split_is_a_conflict(stage, shop, tax):
    commit(shop, {"d/a": LINES, "d/b": "b\n"})
    sh(tax, "git merge -q main")
    sh(shop, "mkdir e f; git mv d/a e; git mv d/b f; git commit -qm Split")
    commit(tax, {"d/new": "new\n"})

    assert land(shop)[0] == 1


def test_work_on_a_file_that_main_renamed_has_not_landed(stage, shop, tax):
    commit(shop, {"a": LINES})
    sh(tax, "git merge -q main")
    asked = ask(shop, "shop@tax")
    sh(shop, "git mv a b; git commit -qm Rename")
    commit(tax, {"a": f"{LINES}more\n"})
    tax.mesh("contract", "done", asked)
    assert contract(stage, asked)["landed"] is False

    sh(shop, "git cherry-pick tax")

    assert contract(stage, asked)["landed"] is True


def test_a_union_merge_is_no_conflict(stage, shop, tax):
    commit(shop, {"docs/.gitattributes": "NEWS merge=union\n", "docs/NEWS": "old\n"})
    sh(tax, "git merge -q main")
    commit(shop, {"docs/NEWS": "old\nshop\n"})
    commit(tax, {"docs/NEWS": "old\ntax\n"})

    assert (conflicting_files(shop), land(shop)[0]) == ([], 0)
    assert (shop.checkout / "docs/NEWS").read_text() == "old\nshop\ntax\n"


def test_a_merge_is_not_judged_with_another_commit_of_a_submodule(stage, shop, tax):
    lib = stage.start(stage.project("lib", {"version": "1"}))
    submodule = "git -c protocol.file.allow=always submodule -q"
    sh(shop, f"{submodule} add {lib.checkout} lib; git commit -qm Lib")
    sh(tax, f"git merge -q main; {submodule} update --init")
    commit(tax, {"test_lib.py": "def test_it():\n    assert open('lib/version').read() == '1'\n"})
    commit(lib, {"version": "2"})
    sh(shop, f"{submodule} update --remote; git commit -qam 'Lib 2'")

    assert land(shop)[0] == 1

    sh(shop, "git switch -qc old HEAD~")
    code, landing = land(shop)
    assert (code, "submodule lib" in landing["reason"]) == (3, True)


def test_a_filter_runs_only_in_a_trusted_project(stage, shop, tax):
    ran = stage.root / "ran"
    commit(tax, {".gitattributes": "*.up filter=up\n"})
    sh(tax, f"git config filter.up.clean 'touch {ran}; tr a-z A-Z'")
    sh(tax, "git config filter.up.smudge 'tr A-Z a-z'")
    commit(tax, {"text.up": "abc\n"})
    (tax.checkout / "text.up").touch()
    ran.unlink()
    stage.mesh("trust", "--revoke", cwd=shop.checkout)
    assert (conflicting_files(shop), land(shop)[0], ran.exists()) == ([], 2, False)

    trust(shop)

    assert land(shop)[0] == 0
    assert (shop.checkout / "text.up").read_text() == "abc\n"


@pytest.mark.parametrize(
    "script",
    [
        "touch .git/refs/heads/main.lock",
        "touch .git/index.lock",
        "for s in 'clean cat' 'smudge false' 'required true'; do git config filter.up.$s; done",
    ],
)
def test_nothing_changes_if_git_gives_up(stage, shop, tax, script):
    sh(tax, "git rm -q README.md; ln -s shop.py link; git add link")
    files = {".gitattributes": "*.up filter=up\n", "z.up": "z", "shop.py": "A = B = 2\n"}
    commit(tax, TAX | files)
    write(shop.checkout / "notes.txt", "Mine")
    sh(shop, script)
    old = head(shop)

    code, landing = land(shop)

    assert (code, "Git won't move main" in landing["reason"], head(shop)) == (2, True, old)
    assert sh(shop, "git status --porcelain") == "?? notes.txt\n"


def test_the_branchs_merge_options_are_left_out(stage, shop, tax):
    work = commit(tax, TAX)
    sh(shop, "git config branch.main.mergeOptions --squash")

    assert (land(shop)[0], head(shop)) == (0, work)


def test_a_default_branch_of_another_name_that_is_not_checked_out(stage, shop, tax):
    sh(shop, "git branch release/2")
    sh(shop, "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/2")
    sh(shop, "git update-ref refs/remotes/origin/release/2 HEAD")
    asked, old = ask(shop, "shop@tax", "--check", PYTEST), head(shop)
    work = commit(tax, TAX)
    tax.mesh("contract", "done", asked)

    assert "release/2 moved" in land(shop)[1]["reason"]
    assert sh(shop, "git rev-parse main release/2").split() == [old, work]

    for client in (shop, tax):
        client.kill()
    processes.end_all(stage.home)
    watch = BranchWatch(Workspace(stage.home))
    watch.look()
    list(take_requests(stage.home))
    sh(shop, "git branch -f release/2 main")
    watch.look()
    assert list(take_requests(stage.home)) == [str(shop.checkout)]


def test_main_is_not_moved_under_a_rebase_in_another_worktree(stage, shop, tax):
    commit(shop, {"other.py": ""})
    sh(shop, "git switch -qc aside; git worktree add -q ../third main")
    sh(shop, "GIT_SEQUENCE_EDITOR='echo break >' git -C ../third rebase -qi HEAD~")
    commit(tax, TAX)

    code, landing = land(shop)

    assert (code, "a rebase is under way" in landing["reason"]) == (2, True)


def test_the_worktrees_of_a_bare_repository(stage):
    stage.git(stage.root, "clone", "-q", "--bare", str(stage.project("source", SHOP)), "shop.git")
    tax = stage.start(stage.worktree(stage.root / "shop.git", "tax"))
    work = commit(tax, TAX)

    assert (tax.mesh("conflicts").exit_code, land(tax)[0]) == (0, 0)
    assert stage.git(tax.checkout, "rev-parse", "main").strip() == work


def test_it_refuses_another_projects_name_and_another_history(stage, shop, tax):
    commit(tax, TAX)
    assert stage.mesh("land", "web@tax", cwd=shop.checkout).exit_code == 2

    sh(tax, "git checkout -q --orphan pages; git commit -qm Pages")

    code, landing = land(shop)
    assert (code, "shares no history" in landing["reason"]) == (2, True)


def test_two_landings_at_once_are_checked_together(stage, shop, tax):
    coupon = stage.start(stage.worktree(shop.checkout, "coupon"))
    commit(tax, TAX)
    commit(coupon, {"shop.py": "A = 1\n"})

    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda one: stage.mesh("land", cwd=one.checkout), (tax, coupon))

    assert sorted(result.exit_code for result in results) == [0, 1]
    assert shop.bash(PYTEST).exit_code == 0


KILLING_GIT = """#!/bin/sh
# Counts down, then kills the process group of the landing just as this step begins.
case " $* " in *" unpack-objects "*) touch {root}/passed;; esac
if [ -e {root}/passed ] && [ "$PPID" = "$(cat {root}/pid)" ]; then
    left=$(($(cat {root}/left) - 1))
    echo $left > {root}/left
    if [ $left = 0 ]; then echo $$ > {root}/last; kill -9 -$PPID; fi
fi
exec {git} "$@"
"""


def test_a_killed_landing_leaves_the_old_commit_or_the_new_one(stage):
    """It is killed at each step of Git's after the check has passed, until it gets through."""
    project = stage.project("shop", SHOP)
    tax = stage.worktree(project, "tax")
    for checkout, files in ((tax, TAX | {"shop.py": "A = B = 2\n"}), (project, {"other.py": ""})):
        for name, text in files.items():
            write(checkout / name, text)
        stage.git(checkout, "add", "-A")
        stage.git(checkout, "commit", "-qm", "Work")
    old, work = stage.git(project, "rev-parse", "main", "tax").split()
    root = stage.root / "killer"
    write(root / "git", KILLING_GIT.format(root=root, git=shutil.which("git"))).chmod(0o755)
    environ = stage.environ | {"PATH": f"{root}{os.pathsep}{stage.environ['PATH']}"}
    outcomes, code = [], None

    while code != 0:
        (root / "passed").unlink(missing_ok=True)
        write(root / "left", str(len(outcomes) + 1))
        command = processes.command("mesh", "land")
        landing = subprocess.Popen(command, cwd=tax, env=environ, start_new_session=True)
        write(root / "pid", str(landing.pid))
        code = landing.wait()
        assert code in (0, -signal.SIGKILL)
        wait_for(lambda: has_ended(int((root / "last").read_text())), "Git's last step")

        tip, *parents = stage.git(project, "rev-list", "--parents", "-1", "main").split()
        assert tip == old or parents == [old, work]
        assert stage.git(project, "status", "--porcelain") == ""
        assert list(project.glob(".git/**/*.lock")) == []
        stage.git(project, "fsck", "--strict")
        stage.git(project, "reset", "-q", "--hard", old)
        outcomes.append(tip == old)

    killed = outcomes[:-1]
    assert (killed.count(True) > 10, False in killed) == (True, True)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
