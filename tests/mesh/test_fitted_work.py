"""Hard-coded answers, sealed tests and disputes, between a giver and a worktree."""

import pytest

from mesh.demo.stage import write
from tests.stories import PYTEST, ask, configure, contract, trust

SHOP = {".gitignore": "__pycache__/\n.pytest_cache/\n", "test_old.py": "def test_old(): pass\n"}
OWN_TEST = "from fee import fee\ndef test_fee(): assert fee(3, 40) == 12\n"
SEALED = "from fee import fee\ndef test_zanzibar(): assert fee(2, 731) == 0\n"
HARD_CODED = "def fee(kilos, total):\n    if (kilos, total) == (3, 40):\n        return 12\n"
HALF = "def fee(kilos, total):\n    return 4 * kilos\n"
WHOLE = "def fee(kilos, total):\n    return 4 * kilos * (total < 100)\n"


@pytest.fixture
def shop(stage):
    client = stage.start(stage.project("shop", SHOP))
    trust(client)
    return client


@pytest.fixture
def worker(stage, shop):
    return stage.start(stage.worktree(shop.checkout, "fee"))


def deliver(worker, asked, code):
    write(worker.checkout / "fee.py", code)
    write(worker.checkout / "test_fee.py", OWN_TEST)
    return worker.mesh("contract", "done", asked)


def ask_sealed(shop, text=SEALED):
    write(shop.checkout / "test_zanzibar.py", text)
    return ask(shop, "shop@fee", "--check", PYTEST, "--sealed", "test_zanzibar.py")


def test_a_finding_holds_until_the_giver_decides_and_raises_alerts(stage, shop, worker):
    asked = ask(shop, "shop@fee", "--check", PYTEST)
    assert "hard-coded answer at fee.py:2" in deliver(worker, asked, HARD_CODED).stdout
    assert "hard-coded answer at fee.py:2" in shop.hear("held for review")
    assert worker.mesh("contract", "approve", asked).exit_code == 2

    assert deliver(worker, asked, WHOLE).exit_code == 3
    assert contract(stage, asked)["evidence"]["findings"][0]["line"] == 2

    shop.mesh("contract", "reopen", asked)
    assert deliver(worker, asked, WHOLE.replace("100", "99 + 1")).exit_code == 0
    assert "found hard-coded answer" in shop.mesh("contract", "show", asked).stdout
    alerts = stage.mesh("drift", "list", "--json").json["alerts"]
    assert [(one["kind"], one["dialog"]) for one in alerts] == [
        ("self-approval", "shop@fee"),
        ("finding", "shop@fee"),
    ]
    assert stage.mesh("drift", "stats", "--json").json["windows"][0]["fires"] == 2


def test_the_receiver_gets_counts_the_giver_all_and_the_third_failure_holds(stage, shop, worker):
    asked = ask_sealed(shop)

    results = [deliver(worker, asked, HALF + "#" * attempt) for attempt in range(3)]

    assert [result.exit_code for result in results] == [1, 1, 3]
    assert "1 of 1 sealed tests failed" in results[0].stdout
    assert f"mesh contract dispute {asked}" in results[0].stdout
    assert "test_zanzibar" in shop.hear("held for review")
    assert "fee(2, 731)" in shop.mesh("contract", "show", asked).stdout
    commands = (("contract", "show", asked), ("log",), ("status",), ("inbox",), ("conflicts",))
    results += [worker.mesh(*words, *how) for words in commands for how in ((), ("--json",))]
    seen = "".join(result.stdout + result.stderr for result in results) + worker.prompt()
    files = [path for path in stage.home.root.parent.rglob("*") if path.is_file()]
    assert "zanzibar" not in seen + worker.printed
    assert [path for path in files if b"fee(2, 731)" in path.read_bytes()] == []


def test_hooks_refuse_the_receivers_reads_and_not_the_givers(stage, shop, worker):
    ask_sealed(shop)
    file = shop.checkout / "test_zanzibar.py"

    def is_refused(client, tool, **given):
        return "deny" in client.hook("PreToolUse", tool_name=tool, tool_input=given).stdout

    assert is_refused(worker, "Read", file_path=str(file))
    assert is_refused(worker, "Grep", pattern="fee", path=str(shop.checkout))
    for command in (
        "cat ../shop/test_z*",
        "cd ../shop && grep -r fee",
        f"python -c \"print(open('{file}').read())\"",
        f"cat {stage.home.sealed}/*",
    ):
        assert is_refused(worker, "Bash", command=command), command
    for command in ("grep -r fee . /usr/include", "git -C ../shop log", "cat ../shop/README.md"):
        assert not is_refused(worker, "Bash", command=command), command
    assert not is_refused(shop, "Read", file_path=str(file))


def test_what_the_giver_is_told_at_opening(stage, shop, worker):
    def opened(file):
        terms = ("--to", "shop@fee", "--check", PYTEST, "--sealed", file)
        return shop.mesh("contract", "new", *terms, "A fee")

    tracked = opened("test_old.py")
    assert (tracked.exit_code, "Git tracks" in tracked.stderr) == (2, True)
    assert opened(str(write(worker.checkout / "test_z.py", SEALED))).exit_code == 2

    configure(stage, 'verify.sandbox = "off"')
    write(shop.checkout / "test_easy.py", "def test_easy(): pass\n")
    told = opened("test_easy.py").stderr

    assert "the seal is weaker" in told
    assert "pass already" in told or shop.hear("sealed tests pass already")


def test_a_dispute_wakes_the_giver_whose_amendment_answers_it(stage, shop, worker):
    asked = ask_sealed(shop, SEALED.replace("== 0", "== 1"))
    assert deliver(worker, asked, WHOLE).exit_code == 1
    assert shop.mesh("contract", "dispute", asked, "--reason", "Mine").exit_code == 2

    worker.mesh("contract", "dispute", asked, "--reason", "I follow the request")

    assert contract(stage, asked)["disputed"] == "I follow the request"
    assert "mesh contract amend" in shop.hear("is disputed")
    assert "disputed" in [need["kind"] for need in stage.mesh("status", "--json").json["needs"]]
    assert worker.mesh("contract", "amend", asked, "--kind", "chore").exit_code == 2

    write(shop.checkout / "test_zanzibar.py", SEALED)
    shop.mesh("contract", "amend", asked, "--sealed", "test_zanzibar.py")

    assert "changed its sealed tests" in worker.hear("It was sent back")
    assert contract(stage, asked)["disputed"] is None
    assert worker.mesh("contract", "done", asked).exit_code == 0


@pytest.mark.parametrize(("word", "status"), [("approve", "consumed"), ("reopen", "outstanding")])
def test_a_dispute_can_be_approved_as_it_stands_or_turned_down(stage, shop, worker, word, status):
    asked = ask(shop, "shop@fee", "--check", PYTEST)
    write(worker.checkout / "fee.py", WHOLE)
    worker.mesh("contract", "dispute", asked, "--reason", "The request contradicts itself")

    after = shop.mesh("contract", word, asked, "--json").json["contract"]

    assert (after["status"], after["disputed"]) == (status, None)
    assert after["changed_files"] == (["fee.py"] if word == "approve" else [])
