"""A worker's branch, and the merges made for it, harm no other branch."""

import pytest

from mesh.demo.stage import wait_for
from mesh.workers.commits import begin_merge
from tests.mesh.test_landing import commit, head, sh, shop, tax  # noqa: F401
from tests.mesh.test_workers import DONE, job  # noqa: F401
from tests.stories import contract


@pytest.mark.parametrize(
    ("name", "setup"),
    [
        ("main", "git branch -m master"),
        ("docs", "git branch docs/old"),
        ("production", "git update-ref refs/remotes/origin/production HEAD"),
    ],
)
def test_it_takes_no_name_that_means_something_else(stage, job, name, setup):
    sh(job.lead, setup)
    job.grant()

    asked = job.ask(name, f"feature tax; {DONE}")

    wait_for(lambda: contract(stage, asked)["proof"], "the proof")
    job.wait_until_quiet()
    assert (contract(stage, asked)["proof"], contract(stage, asked)["landed"]) == ("strong", False)
    assert stage.git(stage.root / f"shop-{name}", "branch", "--show-current") == f"{name}-2\n"


@pytest.mark.parametrize("on_main", ["printf '\\0main' > logo.png", "git rm -q logo.png"])
def test_a_conflict_that_cannot_be_marked_is_not_settled_unseen(stage, shop, tax, on_main):
    commit(shop, {"logo.png": "\0old"})
    sh(tax, "git merge -q main")
    before = commit(tax, {"logo.png": "\0tax"})
    sh(shop, f"{on_main}; git commit -qam Logo")

    begin_merge(tax.checkout, head(shop))

    assert (head(tax), sh(tax, "git status --porcelain")) == (before, "")
