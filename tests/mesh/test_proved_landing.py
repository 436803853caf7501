"""Main moves only to a commit that was judged against its tip, and holds no unfinished work."""

import pytest

from mesh.demo.stage import wait_for, write
from tests.mesh.test_landing import SHOP, TAX, commit, head, land, sh, shop, tax  # noqa: F401
from tests.stories import PYTEST, ask, configure, contract

SKIPPED = SHOP["test_shop.py"].replace("def test_a", "import pytest\n@pytest.mark.skip\ndef test_a")


def feature(name):
    test = f"import {name}\ndef test_{name}(): assert {name}.double(2) == 4\n"
    return {f"{name}.py": "def double(n):\n    return 2 * n\n", f"test_{name}.py": test}


def done(shop, worker, files, *terms):
    asked = ask(shop, f"shop@{worker.checkout.name}", "--check", PYTEST, *terms)
    commit(worker, files)
    worker.mesh("contract", "done", asked)
    return asked


def refusal(shop, name="shop@tax", *options):
    before = head(shop)
    result = shop.stage.mesh("land", name, "--json", *options, cwd=shop.checkout)
    assert head(shop) == before
    return result.exit_code, result.json["reason"]


def test_open_reopened_and_disputed_work_stays_out(stage, shop, tax):
    asked = ask(shop, "shop@tax", "--check", PYTEST)
    commit(tax, TAX)
    assert f"work on {asked}, which is outstanding" in refusal(shop)[1]

    tax.mesh("contract", "dispute", asked, "--reason", "Which tax?")
    assert "a disputed contract" in refusal(shop)[1]

    shop.mesh("contract", "reopen", asked)
    assert "which was reopened" in refusal(shop, "shop@tax", "--approve")[1]

    shop.mesh("contract", "cancel", asked)
    assert "that was rejected" in refusal(shop)[1]
    assert land(shop, "--approve")[0] == 0


@pytest.mark.parametrize("taking", ["merge -q --no-edit tax", "cherry-pick tax"])
def test_rejected_work_does_not_land_inside_another_worktree(stage, shop, tax, taking):
    coupon = stage.start(stage.worktree(shop.checkout, "coupon"))
    first = done(shop, tax, TAX)
    sh(coupon, f"git {taking}")
    done(shop, coupon, feature("coupon"))

    shop.mesh("contract", "reopen", first)

    assert first in refusal(shop, "shop@coupon")[1]


def test_an_approved_hold_lands_but_a_later_one_needs_the_person(stage, shop, tax):
    asked = done(shop, tax, TAX | {"test_shop.py": SKIPPED})
    shop.mesh("contract", "approve", asked)
    proved = head(tax)
    commit(tax, {"test_tax.py": "def test_tax(): pass\n", "tax.py": "def tax(): pass\n"})
    stage.mesh("trust", "--allow", "mesh land", cwd=shop.checkout)

    code, reason = refusal(shop)
    assert (code, "after `done`, old tests fail" in reason) == (3, True)
    assert tax.mesh("land", "--approve").exit_code == 2

    sh(tax, f"git reset -q --hard {proved}")
    assert land(shop)[0] == 0


def test_the_targets_own_check_runs_whatever_the_branch_or_contract_names(stage, shop, tax):
    manifest = '{"scripts": {"test": "node --test"}}'
    asked = ask(shop, "shop@tax", "--check", f"{PYTEST} test_tax.py")
    commit(tax, TAX | {"shop.py": "A = 0\nB = 1\n", "package.json": manifest})
    assert tax.mesh("contract", "done", asked).exit_code == 0

    code, reason = refusal(shop)

    assert (code, "test_a" in reason) == (1, True)
    assert "fix that, and commit" in tax.hear("wasn't landed")
    (need,) = stage.mesh("status", "--json").json["needs"]
    assert (need["kind"], need["id"]) == ("unlanded", asked)


def test_deleting_mains_test_or_landed_work_is_held(stage, shop, tax):
    asked = ask(shop, "shop@tax")
    commit(tax, {"banner.py": "TEXT = 'Sale'\n"})
    tax.mesh("contract", "done", asked)
    assert land(shop)[0] == 0

    sh(tax, "git rm -q banner.py; git commit -qm Tidy")
    assert f"takes out the work of {asked}" in refusal(shop)[1]
    sh(tax, "git reset -q --hard main; git rm -q test_shop.py")
    commit(tax, feature("other"))
    assert "old tests are gone" in refusal(shop)[1]
    assert land(shop, "--approve")[0] == 0


def test_failures_that_main_has_already_stop_nothing(stage, shop, tax):
    commit(shop, {"test_old.py": "def test_old(): assert 0\n"})
    commit(tax, TAX)

    assert land(shop)[0] == 0


def test_with_no_check_only_the_person_can_land_it(stage):
    shop = stage.start(stage.project("shop"))
    commit(stage.start(stage.worktree(shop.checkout, "tax")), {"tax.txt": "19"})

    assert "there is no check" in refusal(shop)[1]
    assert land(shop, "--approve")[0] == 0


def test_the_givers_tests_land_and_its_own_copy_is_not_in_the_way(stage, shop, tax):
    given = write(stage.root / "test_tax.py", TAX["test_tax.py"])
    sealed = write(shop.checkout / "test_z.py", "import tax\ndef test_z(): assert tax.tax() == 1\n")
    gutted = TAX | {"test_tax.py": "def test_tax(): pass\n"}
    asked = done(shop, tax, gutted, "--test", str(given), "--sealed", str(sealed))

    assert land(shop)[0] == 0

    assert (shop.checkout / "test_tax.py").read_text() == TAX["test_tax.py"]
    assert sh(shop, "git status --porcelain; git ls-files test_z.py") == "test_z.py\n"
    message = sh(shop, "git log -1 --format=%B")
    assert f"Request {asked}: Orders accept a coupon\nProof: strong, proved by" in message


def test_a_landing_that_fails_shows_nothing_of_a_sealed_test(stage, shop, tax):
    sealed = write(
        stage.root / "test_z.py", "import tax\ndef test_zebra(): assert tax.tax() == 1\n"
    )
    done(shop, tax, TAX, "--sealed", str(sealed))
    commit(shop, {"shop.py": "A = 1\n\n\nB = 2\n"})

    result = stage.mesh("land", "shop@tax", cwd=shop.checkout)

    assert "1 of 1 sealed tests failed" in result.stderr
    assert "zebra" not in result.stdout + result.stderr + tax.hear("wasn't landed")


def test_a_contract_is_landed_only_while_its_work_is_there(stage, shop, tax):
    commit(tax, {"notes.txt": "x"})
    stashed = ask(shop, "shop@tax")
    write(tax.checkout / "tax.py", "RATE = 19\n")
    assert "Commit the work" in tax.mesh("contract", "done", stashed).stdout
    sh(tax, "git stash -uq")
    assert (land(shop)[0], contract(stage, stashed)["landed"]) == (0, False)

    sh(tax, "git stash pop -q; git add -A; git commit -qm Tax")
    assert (land(shop)[0], contract(stage, stashed)["landed"]) == (0, True)

    sh(shop, "git revert --no-edit HEAD")
    assert contract(stage, stashed)["landed"] is False
    assert "No proved work" in stage.mesh("land", "--all", cwd=shop.checkout).stdout


def test_all_goes_in_order_and_runs_the_suite_once_for_each(stage, shop):
    configure(stage, 'verify.sandbox = "off"')
    counting = f"def test_count():\n    open({str(stage.root / 'runs')!r}, 'a').write('.')\n"
    commit(shop, {"test_count.py": counting})
    workers = [stage.start(stage.worktree(shop.checkout, name)) for name in ("one", "two", "six")]
    asked = [done(shop, worker, feature(worker.checkout.name)) for worker in workers]
    commit(workers[0], {"unproved.py": ""})
    processes_done = lambda: not stage.mesh("ps").stdout.count("verifier")  # noqa: E731
    wait_for(processes_done, "the verifier to leave")
    write(stage.root / "runs", "")

    landings = stage.mesh("land", "--all", "--json", cwd=shop.checkout).json["landings"]

    assert [one["contracts"] for one in landings] == [[one] for one in asked]
    assert not (shop.checkout / "unproved.py").exists()
    wait_for(processes_done, "the verifier to leave")
    assert len((stage.root / "runs").read_text()) <= len(asked) + 2


def test_with_the_grant_work_lands_by_itself_or_goes_back(stage, shop, tax):
    stage.mesh("trust", "--land", cwd=shop.checkout)
    asked = ask(shop, "shop@tax", "--check", PYTEST)
    for name, text in (TAX | {"NEWS": "Tax\n"}).items():
        write(tax.checkout / name, text)
    commit(shop, {"NEWS": "Sale\n"})

    tax.mesh("contract", "done", asked)
    assert "Commit it" in tax.hear("wasn't landed")
    sh(tax, "git add -A; git commit -qm Tax")
    tax.hear("conflicts with main in NEWS")
    sh(tax, "git merge -q --no-edit -X ours main")

    wait_for(lambda: contract(stage, asked)["landed"], "the landing")
    assert (shop.checkout / "tax.py").exists()
    assert stage.mesh("status", "--json").json["needs"] == []
