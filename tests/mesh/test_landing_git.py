"""A landing follows the repository's own set-up, and never spoils the person's checkout."""

import os
import shutil

import pytest

from mesh.demo.stage import write
from mesh.runtime import processes
from tests.mesh.test_landing import LINES, SHOP, TAX, commit, head, land, sh, shop, tax  # noqa: F401


def parents(shop):
    return len(sh(shop, "git log -1 --format=%P").split())


def hook(shop, name, script, folder=".git/hooks"):
    write(shop.checkout / folder / name, f"#!/bin/sh\n{script}\n").chmod(0o755)


def with_git(stage, script):
    """Return variables with which ``script`` runs before each call of Git."""
    shim = f'#!/bin/sh\nreal={shutil.which("git")}\n{script}\nexec $real "$@"\n'
    write(stage.root / "shim/git", shim).chmod(0o755)
    return {"PATH": f"{stage.root / 'shim'}{os.pathsep}{stage.environ['PATH']}"}


@pytest.mark.parametrize(("attribute", "code"), [("merge=binary", 1), ("merge=ours", 0)])
def test_attributes_and_drivers_decide_the_merge(stage, shop, tax, attribute, code):
    sh(shop, "git config merge.ours.driver true")
    commit(shop, {".gitattributes": f"site {attribute}\n", "site": LINES})
    sh(tax, "git merge -q main")
    commit(shop, {"site": f"main\n{LINES}"})
    commit(tax, {"site": f"{LINES}tax\n"})

    assert (land(shop)[0], shop.mesh("conflicts").exit_code) == (code, code)
    assert (shop.checkout / "site").read_text() == f"main\n{LINES}"


def test_a_merged_file_runs_with_its_filter_and_line_ends(stage, shop, tax):
    sh(shop, "for way in clean smudge; do git config filter.rot.$way 'tr a-z n-za-m'; done")
    rows = LINES.replace("\n", "\r\n")
    test = "def test_rows(): assert b'line 3\\r\\n' in open('rows', 'rb').read()\n"
    commit(shop, {".gitattributes": "rows filter=rot eol=crlf\n", "rows": rows, "test_r.py": test})
    sh(tax, "git merge -q main")
    commit(shop, {"rows": f"main\r\n{rows}"})
    commit(tax, {"rows": f"{rows}tax\r\n"})

    assert land(shop)[0] == 0


def test_a_sparse_and_partial_clone(stage):
    source = stage.project("source", SHOP | {"far/a.txt": "a"})
    stage.git(source, "config", "uploadpack.allowFilter", "true")
    stage.git(stage.root, "clone", "-q", "--filter=blob:none", "--sparse", source.as_uri(), "shop")
    shop = stage.start(stage.root / "shop")
    commit(stage.start(stage.worktree(shop.checkout, "tax")), TAX)
    commit(shop, {"other.py": ""})

    assert land(shop)[0] == 0
    assert sh(shop, "git status --porcelain; git ls-files far") == "far/a.txt\n"


@pytest.mark.parametrize("how", ["submodule", "separate"])
def test_a_checkout_whose_repository_lies_elsewhere_is_updated_too(stage, how):
    source, outer = stage.project("source", SHOP), stage.project("outer")
    if how == "submodule":
        add = ("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(source), "shop")
        stage.git(outer, *add)
    else:
        stage.git(outer, "clone", "-q", f"--separate-git-dir={stage.root}/git", str(source), "shop")
    shop = stage.start(outer / "shop")
    stage.git(shop.checkout, "worktree", "add", "-q", str(stage.root / "tax"))
    commit(stage.start(stage.root / "tax"), TAX)

    assert stage.mesh("land", cwd=stage.root / "tax").exit_code == 0
    assert sh(shop, "git status --porcelain; ls tax.py") == "tax.py\n"


def test_merge_ff_is_followed(stage, shop, tax):
    commit(tax, TAX)
    sh(shop, "git config merge.ff no")
    assert (land(shop)[0], parents(shop)) == (0, 2)

    commit(tax, {"more.py": ""})
    sh(shop, "git config merge.ff only")
    assert "Rebase it onto main" in land(shop)[1]["reason"]


def test_commit_hooks_run_on_the_merge_and_can_refuse_it(stage, shop, tax):
    commit(tax, TAX)
    old = commit(shop, {"other.py": ""})
    hook(shop, "pre-merge-commit", "echo Not today >&2; exit 1")
    assert "pre-merge-commit hook refuses the commit: Not today" in land(shop)[1]["reason"]
    hook(shop, "pre-merge-commit", "echo >> tax.py; git add tax.py")
    assert ("hook changed the files" in land(shop)[1]["reason"], head(shop)) == (True, old)

    hook(shop, "pre-merge-commit", "test -e tax.py -a -e other.py")
    hook(shop, "commit-msg", 'echo "Change-Id: 7" >> "$1"')

    assert land(shop)[0] == 0
    assert "Change-Id: 7" in sh(shop, "git log -1 --format=%B")
    assert len(sh(shop, "git worktree list").splitlines()) == 2


@pytest.mark.parametrize("changed", ["hooks/commit-msg", "lint.sh"])
def test_unattended_a_hook_that_the_work_changed_never_runs(stage, shop, tax, changed):
    hook(shop, "commit-msg", "sh lint.sh", folder="hooks")
    sh(shop, "git config core.hooksPath hooks; : > lint.sh; git add -A; git commit -qnm Hooks")
    sh(tax, f"git merge -q main; echo touch {stage.root}/ran >> {changed}; git commit -qnam Hook")
    sh(shop, "git commit -qnm More --allow-empty")
    stage.mesh("trust", "--allow", "mesh land", cwd=shop.checkout)

    assert f"the work changes {changed}" in tax.mesh("land").stderr
    assert not (stage.root / "ran").exists()


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen isn't installed")
def test_the_merge_is_signed_or_refused(stage, shop, tax):
    commit(tax, TAX)
    commit(shop, {"other.py": ""})
    key = stage.root / "key"
    sh(shop, "git config commit.gpgsign on; git config gpg.format ssh")
    sh(shop, f"git config user.signingkey {key}")
    assert "signing failed" in land(shop)[1]["reason"]

    sh(shop, f"ssh-keygen -q -t ed25519 -N '' -f {key}")

    assert land(shop)[0] == 0
    assert "BEGIN SSH SIGNATURE" in sh(shop, "git cat-file commit HEAD")


def test_a_guess_that_would_carry_another_branch_along_is_refused(stage, shop):
    sh(shop, "git switch -qc develop")
    commit(shop, {"unreleased.py": ""})
    tax = stage.start(stage.worktree(shop.checkout, "tax"))
    commit(tax, TAX)
    assert "commits of develop into main" in land(shop)[1]["reason"]
    assert "no branch devlop" in land(shop, "--onto", "devlop")[1]["reason"]

    write(shop.checkout / ".mesh.toml", 'land.branch = "develop"')

    assert "so develop moved" in land(shop)[1]["reason"]


def test_it_says_when_main_is_behind_its_upstream(stage, shop, tax):
    commit(shop, {"theirs.txt": ""})
    sh(shop, "git clone -q --bare . ../up.git; git reset -q --hard HEAD~")
    sh(shop, "git remote add origin ../up.git; git fetch -q; git branch -qu origin/main")
    commit(tax, TAX)

    assert "behind origin/main by 1" in land(shop)[1]["warnings"][0]


def test_a_switch_of_branch_at_the_last_moment_moves_no_other_branch(stage, shop, tax):
    work = commit(tax, TAX)
    switch = f'case " $* " in *" update-ref "*) $real -C {shop.checkout} switch -qC mine;; esac'

    stage.run(processes.command("mesh", "land"), tax.checkout, with_git(stage, switch))

    assert sh(shop, f"git branch --format='%(refname:short)' --contains {work}") == "main\ntax\n"
    assert sh(shop, "git status --porcelain") == ""


def test_a_file_that_is_cut_short_is_put_back(stage, shop, tax):
    commit(shop, {"a.txt": "old\n", "big.txt": "old\n"})
    sh(tax, "git merge -q main")
    commit(tax, {"a.txt": "new\n", "big.txt": "new line\n" * 20_000, "b/new.txt": "new\n"})
    full = """case "$*" in *dry-run*) ;; *"read-tree -m"*) trap "" XFSZ; ulimit -f 20;; esac"""

    result = stage.run(processes.command("mesh", "land"), tax.checkout, with_git(stage, full))

    assert (result.exit_code, sh(shop, "git status --porcelain; cat big.txt")) == (2, "old\n")
    assert land(shop)[0] == 0


def test_an_old_git_is_named_and_judges_nothing(stage, shop, tax):
    commit(tax, TAX)
    old = with_git(stage, 'case " $* " in *" --version "*) exec echo git version 2.34.1;; esac')

    for words in (["land"], ["doctor"], ["init", "--yes"]):
        result = stage.run(processes.command("mesh", *words), tax.checkout, old)
        assert "need Git 2.38 or later, and this is 2.34" in result.stdout + result.stderr
