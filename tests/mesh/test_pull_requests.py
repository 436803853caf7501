"""Proved work becomes a pull request, against a remote that protects its main."""

import os
import shutil

import pytest

from mesh.demo.stage import wait_for, write
from tests.environments import SOURCE
from tests.github import GitHub
from tests.mesh.test_landing import TAX, commit, head, land, sh, shop, tax  # noqa: F401
from tests.mesh.test_proved_landing import done, feature
from tests.stories import contract

GH = shutil.which("gh", path=f"{SOURCE / '.tools/bin'}{os.pathsep}{os.environ['PATH']}")
PROTECTS_MAIN = '#!/bin/sh\n[ "$1" != refs/heads/main ] || [ -n "$MERGING" ]\n'


@pytest.fixture
def team(stage, shop):
    """Someone else's clone of the remote."""
    sh(shop, "git clone -q --bare . ../origin.git; git clone -q ../origin.git ../team")
    sh(shop, "git remote add origin ../origin.git; git fetch -q")
    write(stage.root / "origin.git/hooks/update", PROTECTS_MAIN).chmod(0o755)
    return stage.start(stage.root / "team")


@pytest.fixture
def github(stage):
    if GH is None:
        pytest.skip("gh isn't installed")
    (stage.root / "bin").mkdir()
    (stage.root / "bin/gh").symlink_to(GH)
    server = GitHub()
    stage.environ |= server.environ | {"PATH": f"{stage.root / 'bin'}:{stage.environ['PATH']}"}
    yield server
    server.shutdown()
    server.server_close()


def test_it_is_opened_updated_and_landed_by_a_squash(stage, github, shop, tax, team):
    sealed = write(stage.root / "test_z.py", "import tax\ndef test_z(): assert tax.tax() == 1\n")
    asked, old = done(shop, tax, TAX, "--sealed", str(sealed)), head(shop)
    assert tax.mesh("land", "--pr").exit_code == 2

    code, landing = land(shop, "--pr")

    (request,) = github.pull_requests
    assert (code, landing["landed"], landing["pull_request"]) == (0, False, request["url"])
    assert (request["title"], request["baseRefName"]) == ("Orders accept a coupon", "main")
    assert "Proved by: `test_tax.py::test_tax`" in request["body"]
    assert (head(shop), contract(stage, asked)["landed"]) == (old, False)

    commit(tax, {"NEWS": "Tax"})
    request["body"] = ""
    assert "updated http" in land(shop, "--pr")[1]["reason"]
    assert (len(github.pull_requests), asked in request["body"]) == (1, True)

    sh(
        team,
        "git fetch -q; git merge -q --squash origin/tax; git commit -qm Tax; MERGING=1 git push -q",
    )
    sh(shop, "git fetch -q")
    assert (contract(stage, asked)["landed"], head(shop)) == (True, old)
    assert (team.checkout / "test_z.py").exists()


def test_it_is_judged_against_the_remote_and_overwrites_nobody(stage, github, shop, tax, team):
    commit(tax, TAX)
    assert land(shop, "--pr")[0] == 0
    sh(team, "git fetch -q; git switch -q tax; git commit -qm Mine --allow-empty; git push -q")
    sh(tax, "git commit -q --amend -m Again")
    assert "commits of someone else's" in land(shop, "--pr")[1]["reason"]

    sh(
        team,
        "git switch -q main; echo 'A = 1' > shop.py; git commit -qam Less; MERGING=1 git push -q",
    )

    assert land(shop, "--pr")[0] == 1
    assert sh(team, "git fetch -q; git log -1 --format=%s origin/tax") == "Mine\n"


def test_a_gathered_job_is_one_and_a_failing_gh_leaves_the_text(stage, shop, tax, team):
    write(stage.root / "bin/gh", "#!/bin/sh\necho Log in first >&2; exit 4\n").chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}:{stage.environ['PATH']}"
    fee = stage.start(stage.worktree(shop.checkout, "fee"))
    asked = [done(shop, tax, TAX), done(shop, fee, feature("fee"))]
    sh(shop, "git branch job")
    assert stage.mesh("land", "--all", "--onto", "job", cwd=shop.checkout).exit_code == 0

    landing = stage.mesh("land", "job", "--pr", "--json", cwd=shop.checkout).json

    assert (landing["pushed"], landing["contracts"]) == (True, asked)
    assert "Log in first. Open a pull request from job into main" in landing["reason"]
    needs = stage.mesh("status", "--json").json["needs"]
    assert {need["id"] for need in needs if "has no pull request" in need["text"]} == set(asked)
    with open(landing["reason"].rpartition(" ")[2]) as text:
        assert set(asked) <= set(text.read().replace("`", " ").split())


def test_it_happens_by_itself_only_with_the_grant_and_the_setting(stage, github, shop, tax, team):
    write(shop.checkout / ".mesh.toml", "land.pr = true\n")
    stage.mesh("trust", "--land", cwd=shop.checkout)
    old = head(shop)

    done(shop, tax, TAX)

    wait_for(lambda: github.pull_requests, "the pull request")
    assert head(shop) == old


def test_an_agent_pushes_to_no_branch_that_the_remote_had(stage, github, shop, tax, team):
    sh(team, "git push -q origin main:tax")
    write(shop.checkout / ".mesh.toml", "land.pr = true\n")
    stage.mesh("trust", "--land", cwd=shop.checkout)
    commit(tax, TAX)

    assert tax.mesh("land").exit_code == 0

    assert github.pull_requests[0]["headRefName"] == "mesh/tax"
    assert sh(team, "git fetch -q; git rev-list origin/main..origin/tax") == ""
