"""The rule of landing holds for work that is redone, gathered, or changes our settings."""

from mesh.demo.stage import write
from tests.mesh.test_landing import TAX, commit, head, land, sh, shop, tax  # noqa: F401
from tests.mesh.test_proved_landing import done, feature, refusal
from tests.mesh.test_pull_requests import team  # noqa: F401
from tests.stories import PYTEST, configure

NARROW = f'verify.commands.tests = "{PYTEST} test_shop.py"\n'


def land_all(shop, *options):
    result = shop.stage.mesh("land", "--all", "--json", *options, cwd=shop.checkout)
    return result.exit_code, [one["contracts"] for one in result.json["landings"]]


def test_rejected_work_stays_out_once_its_replacement_has_landed(stage, shop, tax):
    coupon = stage.start(stage.worktree(shop.checkout, "coupon"))
    first = done(shop, tax, TAX | {"backdoor.py": "OPEN = True\n"})
    sh(coupon, "git merge -q tax")
    done(shop, coupon, feature("coupon"))
    shop.mesh("contract", "reopen", first)
    sh(tax, "git rm -q backdoor.py; git commit -q --amend -m Tax")
    tax.mesh("contract", "done", first)
    assert land(shop)[0] == 0

    assert f"{first} that was rejected" in refusal(shop, "shop@coupon")[1]

    sh(coupon, "git rm -q backdoor.py; git commit -qm 'Close it'")
    assert stage.mesh("land", "shop@coupon", cwd=shop.checkout).exit_code == 0


def test_rejected_work_that_was_mended_by_a_later_commit_stops_no_dependant(stage, shop, tax):
    coupon = stage.start(stage.worktree(shop.checkout, "coupon"))
    first = done(shop, tax, TAX | {"backdoor.py": "OPEN = True\n"})
    sh(coupon, "git merge -q tax")
    second = done(shop, coupon, feature("coupon"))
    shop.mesh("contract", "reopen", first)
    sh(tax, "git rm -q backdoor.py; git commit -qm 'Close it'")
    tax.mesh("contract", "done", first)
    assert land(shop)[0] == 0

    assert land_all(shop) == (0, [[second]])
    assert not (shop.checkout / "backdoor.py").exists()


def test_a_job_is_gathered_on_a_branch_in_several_goes(stage, shop, tax):
    fee = stage.start(stage.worktree(shop.checkout, "fee"))
    first = done(shop, tax, TAX)
    sh(shop, "git branch job")
    assert land_all(shop, "--onto", "job") == (0, [[first]])
    sh(fee, "git merge -q tax")
    second = done(shop, fee, feature("fee"), "--after", first)

    assert land_all(shop, "--onto", "job") == (0, [[], [second]])


def test_a_change_of_our_settings_needs_the_person(stage, shop, tax):
    commit(tax, TAX | {".mesh.toml": NARROW})

    code, reason = refusal(shop)

    assert (code, "changes .mesh.toml" in reason) == (3, True)
    assert land(shop, "--approve")[0] == 0


def test_another_target_is_judged_by_its_own_check(stage, shop, tax):
    sh(shop, "git switch -qc release")
    wide = f'verify.commands.tests = "{PYTEST}"\n'
    commit(shop, {".mesh.toml": wide, "test_b.py": "import shop\ndef test_b(): assert shop.B\n"})
    sh(shop, "git switch -q main")
    commit(shop, {".mesh.toml": NARROW})
    stage.mesh("trust", cwd=shop.checkout)
    commit(tax, {"shop.py": "A = 1\n"})

    code, landing = land(shop, "--onto", "release")

    assert (code, "test_b" in landing["reason"]) == (1, True)


def test_a_worktree_is_the_same_by_the_name_of_its_branch(stage, shop, tax):
    sh(
        shop,
        "git switch -qc develop; git commit -q --allow-empty -m Unreleased; git switch -q main",
    )
    sh(tax, "git reset -q --hard develop")
    commit(tax, TAX)

    assert "commits of develop" in refusal(shop, "tax")[1]
    assert stage.mesh("land", "develop", "--all", cwd=shop.checkout).exit_code == 2


def test_work_that_is_reopened_while_its_check_runs_is_not_pushed(stage, shop, tax, team):
    configure(stage, 'verify.sandbox = "off"')
    script = stage.root / "meanwhile.sh"
    test = f"import os\ndef test_meanwhile(): os.system('sh {script}')\n"
    asked = done(shop, tax, TAX | {"test_meanwhile.py": test})
    commit(team, {"NEWS": "Sale\n"})
    sh(team, "MERGING=1 git push -q")
    variables = " ".join(f"{name}='{value}'" for name, value in stage.environ.items())
    write(script, f"cd {shop.checkout}; env -i {variables} mesh contract reopen {asked}\n")

    code, landing = land(shop, "--pr")

    assert (code, "which was reopened" in landing["reason"]) == (2, True)
    assert head(tax) not in sh(shop, "git ls-remote origin")
