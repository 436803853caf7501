import json
import os
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mesh.agents.claude import installer
from mesh.demo.stage import Stage, wait_for, write
from mesh.runtime import processes
from tests.stories import FAILING, PASSING, PYTEST, configure, contract, opening, work

TOKEN = "ghp_" + "a1B2" * 9


class Host(Stage):
    """A machine with one project, in which the person types."""

    def __init__(self, root, remote, project):
        super().__init__(root)
        configure(self, "sync.seconds = 0")
        installer.install(self.home)
        self.checkout = self.project(project, {".gitignore": "__pycache__/\n"})
        self.do("join")
        self.name = self.do("sync", "--remote", str(remote))["host"]

    def do(self, *arguments):
        result = self.mesh(*arguments, "--json", cwd=self.checkout)
        assert result.exit_code == 0, result
        return result.json

    def ask(self, to, *options):
        made = self.do("contract", "new", "--to", to, "--due", "2h", *options, "coupons")
        return made["contract"]["id"]

    def inbox(self):
        return "\n".join(item["text"] for item in self.do("inbox")["items"])


@pytest.fixture
def remote(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    return tmp_path / "remote.git"


@pytest.fixture
def hosts(tmp_path, remote):
    made = []

    def make(*projects):
        made.extend(Host(tmp_path / f"host{n}", remote, name) for n, name in enumerate(projects))
        sync(*made[:-1])
        return made

    yield make
    for host in made:
        host.close()


def sync(*hosts):
    for host in hosts:
        assert host.do("sync")["problems"] == []


def everything_on(remote):
    command = ["git", "-C", remote, "log", "--all", "-p"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_sync_is_off_until_the_person_sets_a_remote_that_answers(stage, api, remote):
    assert "sync is off" in stage.mesh("sync").stderr
    assert api.mesh("sync", "--remote", str(remote)).exit_code == 2
    assert stage.mesh("sync", "--remote", str(remote / "typo")).exit_code == 2
    assert stage.mesh("sync").exit_code == 2

    assert stage.mesh("sync", "--remote", "remote.git").exit_code == 0
    assert stage.mesh("sync", "--json").json["pushed"] is False

    assert stage.mesh("sync", "--remote", "").exit_code == 0
    assert stage.mesh("sync").exit_code == 2


def test_a_contract_closes_on_the_receivers_run_and_the_verdict_stays_that_hosts(hosts, remote):
    web, api = hosts("web", "api")
    web.do("trust")
    api.do("trust")
    wanted = web.ask("api", "--check", PYTEST)
    sync(web, api)
    assert wanted in api.inbox()
    assert api.do("graph")["nodes"] == ["api", "web"]
    write(api.checkout / "test_it.py", PASSING)
    work(api)

    untrusted = api.mesh("contract", "done", wanted, cwd=api.checkout)
    assert (untrusted.exit_code, "mesh trust --dialog web" in untrusted.stdout) == (3, True)
    api.do("trust", "--dialog", "web")
    assert api.do("contract", "done", wanted)["contract"]["verdict_host"] is None
    sync(api, web)

    closed = contract(web, wanted)
    assert (closed["status"], closed["verdict_host"]) == ("consumed", api.name)
    assert f"reported by the host {api.name}, not run here" in closed["reason"]
    assert [
        word for word in ("trust", "shown", str(web.root)) if word in everything_on(remote)
    ] == []


def test_the_givers_tests_and_its_review_travel(hosts):
    web, api = hosts("web", "api")
    api.do("trust")
    write(web.checkout / "tests/__init__.py", "")
    write(web.checkout / "tests/test_it.py", f"import shop\n{PASSING}")
    given = ("--test", "tests/__init__.py", "--test", "tests/test_it.py")
    wanted = web.ask("api", "--check", PYTEST, *given)
    sync(web, api)
    api.do("trust", "--dialog", "web")

    write(api.checkout / "conftest.py", "import sys\nsys.modules['shop'] = sys\n")
    assert api.mesh("contract", "done", wanted, cwd=api.checkout).exit_code == 3
    sync(api, web)
    assert "old tests" in contract(web, wanted)["held"]
    assert "+import sys" in web.do("status")["needs"][0]["diff"]

    web.do("contract", "reopen", wanted, "--reason", "Write the module")
    sync(web, api)
    assert "Write the module" in api.inbox()
    write(api.checkout / "conftest.py", "import sys\nsys.modules['shop'] = sys  # for now\n")
    assert api.mesh("contract", "done", wanted, cwd=api.checkout).exit_code == 3
    sync(api, web)
    web.do("contract", "approve", wanted)
    sync(web, api)
    assert contract(api, wanted)["proof"] == "approved"


def test_only_chosen_notes_travel_and_one_with_a_secret_is_held_back(hosts, remote):
    web, api = hosts("web", "api")
    memory = api.memory(api.checkout)
    write(api.checkout / ".mesh.toml", 'sync.share = ["handoff*", "Decisions/*"]')
    write(api.checkout / "test_it.py", FAILING)
    write(memory / 'decisions/풀 "크기".md', "The Postgres pool is capped at 20 connections.")
    write(memory / "decisions/keys.md", f"# Keys\nDeploy with {TOKEN}")
    write(memory / "outbound_to_web_20270101_key.md", f"Use {TOKEN} for staging")
    write(memory / "diary.md", opening(giver="api", receiver="web") + "private musings")
    api.do("handoff", "3 tests pass, see cnt_1", "--check", PYTEST)
    api.mesh("verify", cwd=api.checkout)

    held = api.do("sync")["held"]
    sync(web)

    assert [(os.path.basename(note["file"]), note["line"]) for note in held] == [
        ("keys.md", 2),
        ("outbound_to_web_20270101_key.md", 1),
    ]
    assert "keys.md:2: it holds a secret" in api.mesh("status").stdout
    assert [word for word in (TOKEN, "staging", "musings") if word in everything_on(remote)] == []
    assert "cnt_1" in web.inbox()
    assert "capped at 20" in web.do("recall", "postgres pool")["hits"][0]["passage"]
    [handoff] = web.home.hosts.rglob("handoff*.md")
    [claim] = web.do("claims", str(handoff))["claims"]
    assert (claim["verdict"], claim["verdict_host"], claim["ran_at"]) == ("refuted", api.name, None)
    assert web.mesh("verify", str(handoff)).exit_code == 3

    write(api.checkout / ".mesh.toml", "")
    sync(api, web)
    assert list(web.home.hosts.rglob("*.md")) == []


def test_a_namesake_on_another_host_never_gets_the_local_ones_mail(hosts):
    first, second = hosts("api", "api")
    second.do("send", f"api.{first.name}", "for the far one")
    near = second.mesh("contract", "new", "--to", "api", "--due", "1h", "for the near one")
    sync(second, first)

    assert near.exit_code == 0
    assert "for the far one" in first.inbox()
    assert "for the near one" not in first.inbox()
    assert "for the near one" in second.inbox()


def test_mail_waits_for_a_dialog_that_joins_another_host_later(hosts):
    web, other = hosts("web", "docs")
    wanted = web.ask("api")
    web.do("send", "api", "hello")
    sync(web, other)
    other.checkout = other.project("api")
    assert wanted in other.inbox()
    other.do("contract", "done", wanted)
    sync(other, web, other)

    assert other.inbox().count("hello") == 1
    assert [contract(host, wanted)["status"] for host in (web, other)] == ["consumed"] * 2
    assert len(contract(other, wanted)["history"]) == 2


def test_racing_and_killed_syncs_and_an_offline_host_lose_nothing(hosts, remote):
    three = hosts("web", "api", "docs")
    dice, asked = random.Random(8), []

    def work(host, pause):
        asked.append(host.ask("docs"))
        command = processes.command("mesh", "sync")
        with subprocess.Popen(command, env=host.environ, start_new_session=True) as syncing:
            wait_for((host.home.cache / "sync").exists, "the sync to begin")
            time.sleep(pause)
            os.killpg(syncing.pid, signal.SIGKILL)

    with ThreadPoolExecutor() as pool:
        for _ in range(3):
            for host in three:
                subprocess.run(["rm", "-rf", host.home.cache / "sync"], check=False)
            list(pool.map(work, three, [dice.uniform(0, 0.15) for _ in three]))
        remote.rename(remote.with_name("away"))
        asked.append(three[0].ask("api"))
        assert three[0].mesh("sync").exit_code == 4
        assert "can't sync" in three[0].mesh("status").stdout
        remote.with_name("away").rename(remote)
        for _ in range(2):
            list(pool.map(sync, three))

    for host in three:
        listed = host.do("contract", "list")
        assert sorted(item["id"] for item in listed["contracts"]) == sorted(asked)
        assert listed["problems"] == []


def test_a_host_speaks_only_for_its_own_dialogs(hosts, remote, tmp_path):
    [web] = hosts("web")
    api = web.project("api")
    web.mesh("join", cwd=api)
    wanted = web.ask("api", "--check", PYTEST)
    web.mesh("contract", "done", wanted, cwd=api)
    sync(web)
    lines = web.git(remote, "show", f"dialog-mesh/{web.name}:records.jsonl").splitlines()
    giver, _, opened, delivered = map(json.loads, lines)
    stranger = giver | {"id": "dlg_ffffffff", "project": "dlg_ffffffff", "name": "stranger"}
    step = opened | {"id": "x", "dialog": stranger["id"], "by_person": True}
    proof = {"v": 1, "kind": "proof", "id": "p", "contract": wanted, "at": delivered["written"]}
    proof |= {"delivery": delivered["id"], "check": PYTEST, "min_passed": None, "reason": ""}
    records = [
        stranger,
        step | {"values": {"check": "ruff check"}},
        proof | {"verdict": "verified", "changed_tests": []},
        {"v": 1, "kind": "trust", "id": "t", "project": str(api), "settings": {}, "granted": {}},
        giver | {"name": "stolen"},
        step | {"id": "y", "dialog": giver["id"], "values": {"status": "cancelled"}},
        step | {"id": "z", "values": {"deadline": "soon"}},
        step | {"id": "w", "path": "dlg_ffffffff/notes/../../../x.md"},
    ]
    rogue = web.project("rogue", {"records.jsonl": "\n".join(map(json.dumps, records))})
    web.git(rogue, "push", "-q", str(remote), "main:dialog-mesh/rogue")

    problems = web.do("sync")["problems"]

    assert [problem["line"] for problem in problems] == [5, 6, 7, 8]
    kept = contract(web, wanted)
    assert (kept["status"], kept["check"], kept["giver"]) == ("delivered", PYTEST, "web")
    assert not any(dialog["trusted"] for dialog in web.do("status")["dialogs"])


def test_sidecars_sync_by_themselves(hosts):
    web, api = hosts("web", "api")
    for host in (web, api):
        configure(host, "sync.seconds = 1")
    giver, receiver = web.start(web.checkout), api.start(api.checkout)

    giver.mesh("send", "api", "the column is discount_code now")

    assert "from web" in receiver.hear("discount_code")


@pytest.mark.parametrize("deleted", ["hosts", "hosts/*"])
def test_a_sidecars_sync_restores_deleted_notes_of_a_host_that_has_no_news(hosts, deleted):
    web, api = hosts("web", "api")
    configure(web, "sync.seconds = 0", 'sync.share = ["pool.md"]')
    write(web.memory(web.checkout) / "pool.md", "The pool is capped at 20.")
    sync(web, api)
    (copy,) = api.home.hosts.rglob("pool.md")
    for folder in list(api.home.root.glob(deleted)):
        shutil.rmtree(folder)

    api.run(processes.command("mesh.sync"), api.root)

    assert copy.read_text(encoding="utf-8") == "The pool is capped at 20."


def test_no_output_and_no_source_of_a_local_contract_travels(hosts, remote):
    web, api = hosts("web", "api")
    api.do("trust")
    write(api.checkout / ".mesh.toml", 'sync.share = ["handoff*"]')
    write(api.checkout / "test_it.py", "def test_it():\n    assert 'hush' * 2 == ''\n")
    wanted = api.ask("api", "--check", PYTEST)
    api.do("handoff", "All tests pass", "--check", PYTEST)
    assert "hushhush" in api.mesh("verify", cwd=api.checkout).stdout
    assert "hushhush" in api.mesh("contract", "done", wanted, cwd=api.checkout).stdout
    sync(api)
    write(api.checkout / "test_it.py", "def test_it():\n    customer = 'hushhush'\n")
    assert api.mesh("contract", "done", wanted, cwd=api.checkout).exit_code == 3
    api.ask("api@later", "--check", PYTEST, "--test", "test_it.py=test_given.py")
    sync(api, web)

    assert "hushhush" not in everything_on(remote)
    assert "test_it.py" not in everything_on(remote)
    assert contract(web, wanted)["held"]


@pytest.mark.parametrize(("theirs", "default"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_the_remote_decides_the_hash(hosts, remote, monkeypatch, theirs, default):
    shutil.rmtree(remote)
    subprocess.run(["git", "init", "-q", "--bare", f"--object-format={theirs}", remote], check=True)
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    web, api = hosts("web", "api")

    web.do("send", "api", "the column is renamed")
    sync(web, api)

    assert "the column is renamed" in api.inbox()


def test_the_tests_that_prove_a_local_contract_are_not_named(hosts, remote):
    [api] = hosts("api")
    api.do("trust")
    wanted = api.ask("api", "--check", PYTEST)
    write(api.checkout / "merger.py", "DONE = True\n")
    write(api.checkout / "test_merger.py", "import merger\ndef test_it(): assert merger.DONE")

    assert "test_merger.py" in api.do("contract", "done", wanted)["contract"]["reason"]
    sync(api)

    assert "1 passed" in everything_on(remote)
    assert "merger" not in everything_on(remote)
