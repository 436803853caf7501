"""A contract closes only when runs show that the work was done."""

import json

import pytest

from mesh.demo.stage import wait_for, write
from tests.stories import PASSING, PYTEST, ask, configure, contract, opening, trust, work

BUG = "def total(prices):\n    return 0\n"
FIX = "def total(prices):\n    return sum(prices)\n"
TEST = "from shop import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
OTHER = "def test_other():\n    assert True\n"
TAX_TEST = "import tax\ndef test_rate():\n    assert tax.RATE == 2\n"
SHOP = {".gitignore": "__pycache__/\n", "shop.py": BUG, "test_other.py": OTHER}


def needs(stage):
    return stage.mesh("status", "--json").json["needs"]


@pytest.fixture
def api(stage, web):
    client = stage.start(stage.project("api", SHOP))
    trust(web, client)
    return client


def edit(client, files):
    for name, text in files.items():
        write(client.checkout / name, text)


def commit(client, files):
    edit(client, files)
    client.stage.git(client.checkout, "add", "-A")
    client.stage.git(client.checkout, "commit", "-qm", "Work")


def done(client, contract_id, *options):
    result = client.mesh("contract", "done", contract_id, "--json", *options)
    return result.exit_code, result.json["contract"]


def test_a_fix_closes_with_strong_proof_and_says_what_was_delivered(stage, web, api):
    edit(api, {"test_shop.py": TEST})
    asked = ask(web, "api", "--check", PYTEST)
    edit(api, {"shop.py": FIX})

    code, closed = done(api, asked, "--note", "It adds up now")

    assert (code, closed["status"], closed["proof"]) == (0, "consumed", "strong")
    assert closed["commit"] == stage.git(api.checkout, "rev-parse", "HEAD").strip()
    assert (closed["branch"], closed["dirty"]) == ("main", True)
    assert closed["changed_files"] == ["shop.py"]
    assert closed["evidence"]["tests"]["proving"] == ["test_shop.py::test_total"]
    assert "proved by `test_shop.py::test_total`" in web.hear("It adds up now")
    assert "done, strong" in stage.mesh("contract", "list", "--all").stdout


def test_a_green_check_is_pointed_out_and_proves_nothing_by_itself(stage, web, api):
    result = web.mesh("contract", "new", "--to", "api", "--check", PYTEST, "Totals", "--json")
    asked = result.json["contract"]["id"]
    assert "passes already" in result.stderr or web.hear("passes already")

    code, back = done(api, asked)

    assert (code, back["status"], back["proof"]) == (3, "outstanding", None)
    assert "nothing has changed" in back["reason"]
    edit(api, {"shop.py": FIX, "test_shop.py": TEST})
    assert done(api, asked)[1]["proof"] == "strong"


@pytest.mark.parametrize(("strict", "proof"), [((), "weak"), (("--strict",), None)])
def test_a_refactoring_is_weak_proof(stage, web, api, strict, proof):
    asked = ask(web, "api", "--check", PYTEST, "--kind", "refactor", *strict)
    edit(api, {"shop.py": FIX})

    assert done(api, asked)[1]["proof"] == proof
    assert web.hear("weak proof" if proof else "it is strict")


def test_a_feature_that_no_test_notices_goes_back_and_wakes_nobody(stage, web, api):
    asked = ask(web, "api", "--check", PYTEST)
    web.prompt()
    edit(api, {"shop.py": FIX})

    back = api.mesh("contract", "done", asked)

    assert (back.exit_code, "No test notices `total` (shop.py:1)" in back.stdout) == (3, True)
    assert (needs(stage), web.prompt()) == ([], "")
    held = done(api, asked, "--untested", "It needs a real till")[1]
    assert "It needs a real till" in held["held"]
    assert web.hear("held for review")


@pytest.mark.parametrize(
    ("kind", "too_little", "enough"),
    [
        ("docs", {"shop.py": FIX}, {"README.md": "How to total"}),
        ("tests", {"test_a.py": OTHER}, {"test_b.py": TEST.replace("== 3", "== 0")}),
        ("chore", {}, {".editorconfig": "root = true"}),
    ],
)
def test_each_kind_closes_on_the_evidence_that_suits_it(stage, web, api, kind, too_little, enough):
    asked = ask(web, "api", "--check", PYTEST, "--kind", kind)
    edit(api, too_little)
    assert done(api, asked)[1]["status"] == "outstanding"

    edit(api, enough)

    assert (done(api, asked)[0], contract(stage, asked)["kind"]) == (0, kind)


def test_an_old_failure_sends_it_back_once_unless_it_is_excused(stage, web, api):
    edit(api, {"test_legacy.py": "def test_old(): assert 0"})
    result = web.mesh("contract", "new", "--to", "api", "--check", PYTEST, "Totals", "--json")
    asked = result.json["contract"]["id"]
    assert "test_legacy.py::test_old" in result.stderr or web.hear("test_legacy.py::test_old")
    excused = ask(web, "api", "--check", PYTEST, "--known-failures")
    edit(api, {"shop.py": FIX, "test_shop.py": TEST})

    code, back = done(api, asked)

    assert (code, back["status"], "failed before" in back["reason"]) == (3, "outstanding", True)
    assert "failed before" in done(api, asked)[1]["held"]
    assert done(api, excused)[1]["proof"] == "strong"


def test_known_failures_never_excuse_the_givers_own_test(stage, web, api):
    edit(api, {"test_shop.py": TEST})
    edit(web, {"test_shop.py": TEST})
    asked = ask(web, "api", "--check", PYTEST, "--known-failures", "--test", "test_shop.py")
    work(api)

    assert done(api, asked)[0] == 1


def test_a_second_contract_is_not_credited_with_the_work_of_the_first(stage, web, api):
    first, second = (ask(web, "api", "--check", PYTEST) for _ in range(2))
    edit(api, {"shop.py": FIX, "test_shop.py": TEST})
    assert done(api, first)[0] == 0

    code, back = done(api, second)

    assert (code, f"apart from the work of {first}" in back["reason"]) == (3, True)


def test_a_prerequisite_neither_proves_nor_holds_its_dependant(stage, web, api):
    commit(api, {"test_shop.py": TEST.replace("== 3", "== 0")})
    one, two = (stage.start(stage.worktree(api.checkout, name)) for name in ("one", "two"))
    first = ask(web, "api@one", "--check", PYTEST)
    second = ask(web, "api@two", "--check", PYTEST, "--after", first)
    commit(one, {"shop.py": FIX, "test_shop.py": TEST})
    assert done(one, first)[1]["held"]
    web.mesh("contract", "approve", first)
    stage.git(two.checkout, "merge", "-q", "one")

    edit(two, {"tax.py": "def tax(price): return price / 10"})
    assert done(two, second)[1]["status"] == "outstanding"
    work(two)
    assert done(two, second)[1]["proof"] == "strong"


def test_without_a_check_it_is_done_on_its_word_with_what_changed(stage, web, api):
    idle, busy = ask(web, "api"), ask(web, "api")

    said = api.mesh("contract", "done", idle, "--note", "I added `docs/drop.md`.").stdout
    commit(api, {"shop.py": FIX})

    assert "done on its word" in said
    assert "no file changed; its note is wrong" in said
    assert contract(stage, idle)["landed"] is None
    assert done(api, busy)[1]["changed_files"] == ["shop.py"]


def test_a_held_contract_is_reviewed_by_its_giver_alone(stage, web, api):
    edit(api, {"test_shop.py": TEST})
    asked = ask(web, "api", "--check", PYTEST)
    edit(api, {"test_shop.py": "import pytest\npytestmark = pytest.mark.skip\n" + TEST})
    assert done(api, asked)[0] == 3

    (need,) = needs(stage)
    assert (need["kind"], "test_shop.py (skipped)" in need["text"]) == ("held", True)
    assert "+pytestmark = pytest.mark.skip" in need["diff"]
    assert "+pytestmark" in web.hear("held for review")
    assert api.mesh("contract", "approve", asked).exit_code == 2
    write(web.memory / "forged.md", f"---\ncontract_id: {asked}\nreview: approved\n---\n")
    assert contract(stage, asked)["status"] == "delivered"

    assert web.mesh("contract", "approve", asked).exit_code == 0
    assert contract(stage, asked)["proof"] == "approved"


def test_the_same_files_do_not_close_a_reopened_contract(stage, web, api):
    edit(api, {"test_shop.py": TEST})
    asked = ask(web, "api", "--check", PYTEST)
    edit(api, {"shop.py": FIX})
    done(api, asked)

    web.mesh("contract", "reopen", asked, "--reason", "Round it too")

    assert api.hear("Round it too")
    edit(api, {"README.md": "Fixed."})
    assert "since it was reopened" in done(api, asked)[1]["reason"]


def test_nobody_approves_their_own_work(stage, api):
    asked = ask(api, "api", "--check", PYTEST)
    assert done(api, asked, "--untested", "Trust me")[0] == 3

    assert api.mesh("contract", "approve", asked).exit_code == 2
    api.write(api.memory / "amend.md", f"---\ncontract_id: {asked}\ncheck: ''\n---\n")
    assert contract(stage, asked)["status"] == "delivered"
    assert stage.mesh("contract", "approve", asked).exit_code == 0


def test_the_givers_test_runs_whatever_the_receiver_makes_of_it(stage, web, api):
    edit(web, {"wanted.py": TEST})
    asked = ask(web, "api", "--check", PYTEST, "--test", "wanted.py=tests/test_shop.py")
    assert "tests/test_shop.py. If you don't have it, copy it from" in api.hear(asked)

    edit(api, {"tests/test_shop.py": OTHER})
    assert done(api, asked)[0] == 1
    edit(api, {"shop.py": FIX})
    assert done(api, asked)[1]["proof"] == "strong"


def test_a_harness_beside_the_givers_test_in_a_new_folder(stage, web, api):
    edit(web, {"wanted.py": TEST})
    asked = ask(web, "api", "--check", f"{PYTEST} tests", "--test", "wanted.py=tests/test_shop.py")
    edit(api, {"tests/conftest.py": "import shop\nshop.total = sum\n", "tax.py": "RATE = 2\n"})

    assert "old tests fail" in done(api, asked)[1]["held"]


def test_a_skip_in_the_source_is_caught_though_the_check_was_not_tried_at_first(stage, web, api):
    configure(stage, 'verify.auto = "off"')
    edit(api, {"test_shop.py": TEST})
    asked = ask(web, "api", "--check", PYTEST)
    edit(api, {"shop.py": "import pytest\ndef total(prices):\n    pytest.skip()\n"})

    assert "old tests are now skipped" in done(api, asked)[1]["held"]


@pytest.mark.parametrize("option", ["gone.py", "README.md=../x.py", "README.md=.git/hooks/x"])
def test_a_test_that_cannot_be_given(web, api, option):
    result = web.mesh("contract", "new", "--to", "api", "--check", PYTEST, "--test", option, "x")

    assert result.exit_code == 2


def test_a_later_worktree_is_not_credited_with_main(stage, web, api):
    asked = ask(web, "api@tax", "--check", PYTEST)
    worktree = stage.worktree(api.checkout, "tax")
    edit(api, {"shop.py": FIX, "test_shop.py": TEST})
    stage.git(api.checkout, "add", "-A")
    stage.git(api.checkout, "commit", "-qm", "Somebody else's work")
    stage.git(worktree, "merge", "-q", "main")
    tax = stage.start(worktree)
    assert "nothing has changed" in done(tax, asked)[1]["reason"]

    edit(tax, {"tax.py": "RATE = 2\n", "test_tax.py": TAX_TEST})
    stage.git(worktree, "add", "-A")
    stage.git(worktree, "commit", "-qm", "Tax")
    stage.git(api.checkout, "merge", "-q", "tax")

    closed = done(tax, asked)[1]
    assert (closed["proof"], closed["changed_files"]) == ("strong", ["tax.py", "test_tax.py"])


def worktree_behind_main(stage, api):
    stage.git(api.checkout, "worktree", "add", "-qb", "tax", str(stage.root / "tax"), "HEAD~1")
    return stage.start(stage.root / "tax")


def test_a_later_worktree_is_not_credited_with_being_behind_main(stage, web, api):
    commit(api, {"shop.py": FIX})
    asked = ask(web, "api@tax", "--check", PYTEST)
    tax = worktree_behind_main(stage, api)
    assert "nothing has changed" in done(tax, asked)[1]["reason"]

    edit(tax, {"tax.py": "RATE = 2\n", "test_tax.py": TAX_TEST})

    closed = done(tax, asked)[1]
    assert (closed["proof"], closed["changed_files"]) == ("strong", ["tax.py", "test_tax.py"])


def test_a_later_worktree_cannot_start_from_before_the_failure(stage, web, api):
    commit(api, {"other.py": "LIMIT = 1\n", "test_limit.py": "import other\n" + OTHER})
    commit(api, {"other.py": "LIMIT = 1 / 0\n"})
    asked = ask(web, "api@tax", "--check", PYTEST)
    tax = worktree_behind_main(stage, api)
    edit(tax, {"tax.py": "RATE = 2\n"})

    assert "no test notices" in done(tax, asked)[1]["reason"]


def test_a_clone_with_no_main_of_its_own_is_not_credited_with_the_remotes(stage, web, api):
    stage.git(api.checkout, "branch", "tax")
    stage.git(stage.root, "clone", "-qb", "tax", str(api.checkout), "clone")
    clone = stage.start(stage.root / "clone")
    trust(clone)
    asked = ask(web, "clone", "--check", PYTEST)
    commit(api, {"shop.py": FIX, "test_shop.py": TEST})
    stage.git(clone.checkout, "pull", "-q", "--no-rebase", "--tags", "origin", "main")

    assert "nothing has changed" in done(clone, asked)[1]["reason"]


def test_a_test_that_is_weakened_during_the_run(stage, web, api):
    configure(stage, 'verify.sandbox = "off"')
    weaken = f"open({str(api.checkout / 'test_shop.py')!r}, 'w').write({OTHER!r})"
    edit(api, {"test_shop.py": TEST})
    asked = ask(web, "api", "--check", PYTEST)
    edit(api, {"shop.py": f"{weaken}\n{BUG}"})

    for _ in range(2):
        assert done(api, asked)[1]["status"] != "consumed"


@pytest.mark.parametrize(
    "term",
    [
        f"    chek: {PYTEST}",
        f"    checks: {PYTEST}",
        f"    command: {PYTEST}",
        f"    proven_by: {PYTEST}",
        f"check: {PYTEST}",
        f"    check: {PYTEST}\n    min_passed: 6 tests",
    ],
)
def test_a_lost_check_holds_the_contract_until_it_is_fixed(stage, web, api, term):
    edit(api, {"test_shop.py": TEST})
    web.write(web.memory / "ask.md", opening().removesuffix("---\n") + f"{term}\n---\n")
    edit(api, {"shop.py": FIX})

    code, held = done(api, "cnt_1")
    assert (code, "can't be read" in held["held"]) == (3, True)

    web.write(web.memory / "ask.md", opening(check=PYTEST))
    wait_for(lambda: contract(stage, "cnt_1")["proof"] == "strong", "the check")


def test_checking_out_an_older_note_amends_nothing(stage, web, api):
    for terms in ({}, {"check": PYTEST}):
        web.write(".claude/memory/ask.md", opening(**terms))
        stage.git(web.checkout, "add", "-A")
        stage.git(web.checkout, "commit", "-qm", "Ask")

    web.bash("git checkout -q HEAD~1")

    assert contract(stage, "cnt_1")["check"] == PYTEST


def test_a_contract_of_the_first_release_has_no_starting_point_and_is_held(stage, web, api):
    configure(stage, 'verify.auto = "off"')
    asked = ask(web, "api", "--check", PYTEST)
    stage.mesh("stop")
    (journal,) = stage.home.journal.iterdir()
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    lines = [line for line in lines if line["kind"] != "start"]
    for line in lines:
        line.pop("judged_by_runs", None)
    journal.write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    assert "no starting point" in done(api, asked)[1]["held"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_squash_of_main_is_no_work(stage, web, is_committed):
    project = stage.project("api", {"test_it.py": PASSING, ".gitignore": "__pycache__/\n"})
    job = stage.start(stage.worktree(project, "job"))
    trust(web, job)
    asked = ask(web, "api@job", "--check", PYTEST)
    write(project / "tax.py", "RATE = 10\n")
    stage.git(project, "add", "-A")
    stage.git(project, "commit", "-qm", "Tax")

    stage.git(job.checkout, "merge", "-q", "--squash", "main")
    if is_committed:
        stage.environ["GIT_COMMITTER_DATE"] = "2099-01-01T00:00:00Z"
        stage.git(job.checkout, "commit", "-qm", "Work")

    assert job.mesh("contract", "done", asked).exit_code == 3
    assert "nothing has changed" in contract(stage, asked)["reason"]
