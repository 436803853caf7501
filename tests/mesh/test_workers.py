"""Workers are started, resumed and cleared away. The client here is a shell script for each turn.

`tests/e2e/test_whole_job.py` plays a whole job with the real clients.
"""

import json
import os
import signal
import sys
from datetime import timedelta

import pytest

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from mesh.workers.due import contracts_due
from mesh.workspace import Workspace, now
from tests.stories import PYTEST, ask, configure, contract, trust

SHOP = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n.env\n",
    "test_old.py": "def test_old(): pass\n",
}
CLIENT = """#!/bin/sh
echo '{"type": "system", "subtype": "init", "session_id": "talk-1"}'
id=$(echo "$2" | grep -o 'cnt_[0-9a-f]*' | head -1) name=$(basename "$PWD") turns=%s
echo "$name $*" >> "$turns/calls"
feature() {
    echo "def f(n): return n + 1" > $1.py
    echo "import $1\ndef test_f(): assert $1.f(1) == 2" > test_$1.py
}
script="$turns/$name.$(grep -c "^$name " "$turns/calls")"
if [ -e "$script" ]; then . "$script"; fi
"""
DONE = 'mesh contract done "$id"'


class Job:
    def __init__(self, stage):
        self.stage, self.folder = stage, stage.root / "turns"
        write(self.folder / "calls", "")
        write(stage.root / "bin/claude", CLIENT % self.folder).chmod(0o755)
        tools = (str(stage.root / "bin"), os.path.dirname(sys.executable), stage.environ["PATH"])
        stage.environ["PATH"] = os.pathsep.join(tools)
        self.main = stage.project("shop", SHOP)
        self.lead = stage.start(self.main)

    def grant(self, *more, workers="2"):
        terms = ("--workers", workers, "--work-from", "shop", *more)
        assert self.stage.mesh("trust", *terms, cwd=self.main).exit_code == 0

    def ask(self, name, *turns, terms=()):
        for number, script in enumerate(turns, 1):
            write(self.folder / f"shop-{name}.{number}", script)
        return ask(self.lead, f"shop@{name}", "--check", PYTEST, *terms)

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def needs(self, kind):
        needs = self.stage.mesh("status", "--json").json["needs"]
        return [need["text"] for need in needs if kind in (None, need["kind"])]

    def wait_for_need(self, kind):
        return wait_for(lambda: self.needs(kind), f"a need of the kind {kind}")[0]

    def wait_until_quiet(self):
        def is_quiet():
            roles = {process.role for process in processes.running(self.stage.home)}
            return roles.isdisjoint(("supervisor", "worker", "verifier"))

        wait_for(is_quiet, "the supervisor to leave", 120)


@pytest.fixture
def job(stage):
    return Job(stage)


def test_a_job_is_staffed_landed_in_order_and_cleared_away(stage, job):
    write(job.main / ".mesh.toml", 'workers.setup = "ls > .env"\n')
    job.grant("--land")
    first = job.ask("tax", f"feature tax; {DONE}")
    second = job.ask(
        "page",
        f"test -e tax.py -a -e .env && feature page; {DONE}",
        terms=("--after", first),
    )
    assert job.needs(None) == []

    heard = job.lead.hear("None of your contracts is left")
    job.wait_until_quiet()

    assert [contract(stage, one)["landed"] for one in (first, second)] == [True, True]
    assert f"{second} (shop → shop@page)" in heard
    assert stage.git(job.main, "branch", "--format=%(refname:short)") == "main\n"
    assert list(stage.root.glob("shop-*")) == []
    status = stage.mesh("status", "--json").json
    assert ([one["name"] for one in status["dialogs"]], status["needs"]) == (["shop"], [])
    assert len(job.calls()) == 2
    assert f"Bash({PYTEST} *)" in job.calls()[0]


def test_a_worker_imports_its_own_worktree_despite_an_editable_install(stage, job):
    write(job.main / "src/prices.py", "")
    stage.git(job.main, "add", "-A")
    stage.git(job.main, "commit", "-qm", "Add prices")
    venv = job.main / ".venv"
    stage.run([sys.executable, "-m", "venv", "--without-pip", str(venv)], job.main)
    write(next(venv.glob("lib/*/site-packages")) / "shop.pth", f"{job.main}/src\n")
    job.grant()

    imports = f"{venv}/bin/python -c 'import prices; print(prices.__file__)' > {stage.root}/seen"
    asked = job.ask("tax", f'{imports}; mesh contract decline "$id" --reason No')

    wait_for(lambda: contract(stage, asked)["status"] == "declined", "the worker's answer")
    job.wait_until_quiet()
    assert (stage.root / "seen").read_text() == f"{stage.root}/shop-tax/src/prices.py\n"


def test_the_last_landing_names_the_contract_that_was_given_up(stage, job):
    configure(stage, "workers.turns = 1")
    job.grant("--land")
    freed = job.ask("fee")
    job.wait_for_need("freed")

    job.ask("tax", f"feature tax; {DONE}")

    assert f"Still open, with nobody at work: {freed}." in job.lead.hear("has landed")
    job.wait_until_quiet()


def test_what_the_setup_leaves_never_lands(stage, job):
    configure(stage, 'workers.setup = "echo KEY=1 > .env.local"')
    job.grant("--land")

    asked = job.ask("tax", f"feature tax; git add .; git commit -qm tax; {DONE}")

    assert "workers.setup left .env.local" in job.wait_for_need("freed")
    assert job.calls() == []

    write(job.main / ".gitignore", SHOP[".gitignore"] + ".env.local\n")
    stage.git(job.main, "commit", "-qam", "Ignore local settings")
    job.lead.mesh("contract", "reopen", asked, "--reason", "It is ignored now")

    wait_for(lambda: contract(stage, asked)["landed"], "the landing", 120)
    job.wait_until_quiet()
    assert ".env.local" not in stage.git(job.main, "ls-files")


def test_nobody_is_started_without_the_grant_or_a_mandate(stage, job):
    trust(job.lead)
    asked = job.ask("tax")
    assert job.lead.mesh("trust", "--workers", "1").exit_code == 2
    assert stage.mesh("trust", "--workers", "1", cwd=job.main).exit_code == 0
    job.wait_until_quiet()

    assert job.needs(None) == ["Nobody works in shop@tax yet. Start someone: `mesh start shop@tax`"]
    assert (job.calls(), contract(stage, asked)["state"]) == ([], "outstanding")

    stage.git(job.main, "worktree", "add", "-q", "-b", "tax", "../elsewhere")
    assert (
        stage.mesh("join", "--json", cwd=stage.root / "elsewhere").json["dialog"]["name"]
        == "shop@tax"
    )


def test_a_reopening_resumes_the_conversation_and_a_worker_starts_no_workers(stage, job):
    job.grant()
    asking = "mesh contract new --to shop@helper 'Help me'"
    asked = job.ask("tax", f"feature tax; {asking}; {DONE}", f"feature vat; {DONE}")
    wait_for(lambda: contract(stage, asked)["status"] == "consumed", "the first delivery")

    job.lead.mesh("contract", "reopen", asked, "--reason", "VAT too")

    wait_for(lambda: "vat.py" in contract(stage, asked)["changed_files"], "the second")
    job.wait_until_quiet()
    assert ["--resume talk-1" in call for call in job.calls()] == [False, True]
    assert stage.git(stage.root / "shop-tax", "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("setting", "turns", "cause", "calls"),
    [
        ("", ["kill -9 $$", "kill -9 $$"], "died twice: signal 9", 2),
        ("workers.turns = 3", [], "has used its 3 turns", 3),
        ("workers.minutes = 0.02", ["sleep 600"], "has used its 0.02 minutes", 1),
        ('workers.setup = "echo No disk; false"', [], "exit 1, after: No disk", 0),
    ],
)
def test_a_worker_that_cannot_go_on_frees_its_contract(stage, job, setting, turns, cause, calls):
    configure(stage, setting)
    job.grant()

    asked = job.ask("tax", *turns)

    assert f"mesh contract reopen {asked}" in job.lead.hear(cause)
    job.wait_until_quiet()
    assert (cause in job.wait_for_need("freed"), len(job.calls())) == (True, calls)


def test_a_refusal_shows_at_once_and_a_usage_limit_is_tried_again_later(stage, job):
    refused = {"type": "system", "subtype": "permission_denied", "tool_name": "WebFetch"}
    limit = {"type": "result", "subtype": "success", "is_error": True, "result": "Usage limit"}
    waiting = f"until [ -e {stage.root}/go ]; do sleep 0.1; done"
    job.grant()
    job.ask("tax", f"echo '{json.dumps(refused)}'; {waiting}; echo '{json.dumps(limit)}'; exit 1")
    assert "shop@tax was refused: WebFetch" in job.wait_for_need("refused")

    write(stage.root / "go", "")

    assert job.wait_for_need("worker").endswith("Usage limit")
    workspace = Workspace(stage.home)
    due = [list(contracts_due(workspace, now() + timedelta(minutes=later))) for later in (0, 2)]
    assert list(map(len, due)) == [0, 1]


@pytest.mark.parametrize("how", ["pause", "stop", "kill"])
def test_it_goes_on_after_being_stopped_and_no_more_than_n_run(stage, job, how):
    job.grant(workers="1")
    first = job.ask("tax", f"feature tax; echo $$ > {stage.root}/pid; exec sleep 600", DONE)
    job.ask("page", 'mesh contract decline "$id"')
    pid = int(
        wait_for(lambda: (stage.root / "pid").exists() and (stage.root / "pid").read_text(), "it")
    )
    assert len(job.calls()) == 1

    if how == "kill":
        for role in ("supervisor", "worker"):
            for process in processes.running(stage.home, role):
                os.kill(process.pid, signal.SIGKILL)
    else:
        stage.mesh(how)
    wait_for(lambda: processes.start_time(pid) is None, "the client to end")
    stage.mesh("resume")

    wait_for(lambda: contract(stage, first)["proof"] == "strong", "the proof")


def test_a_worktree_with_unsaved_work_is_kept(stage, job):
    job.grant()

    job.ask("tax", 'echo Idea > notes.txt; mesh contract decline "$id"')

    assert "was kept: it has uncommitted files" in job.wait_for_need("worker")
    assert (stage.root / "shop-tax/notes.txt").exists()


def test_a_session_that_dies_at_work_frees_its_contract(stage, web, api):
    asked = ask(web)
    api.prompt()
    api.mesh("contract", "accept", asked)

    api.kill()

    assert "ended in the middle of its work" in web.hear("freed it")
    assert contract(stage, asked)["status"] == "outstanding"


def test_a_turn_that_the_api_ends_needs_the_person_at_once(stage, api):
    api.prompt()

    api.hook("StopFailure", error="rate_limit", last_assistant_message="Usage limit reached")

    (need,) = stage.mesh("status", "--json").json["needs"]
    assert (need["kind"], "Usage limit reached" in need["text"]) == ("api_error", True)


def test_other_worktrees_stashes_and_files_are_guarded_and_can_be_restored(stage, job):
    tax = stage.start(stage.worktree(job.main, "tax"))
    asked = ask(job.lead, "shop@tax")
    write(tax.checkout / "README.md", "Stashed")
    stage.git(tax.checkout, "stash", "-q")
    write(tax.checkout / "tax.py", "RATE = 19\n")
    tax.mesh("contract", "done", asked)
    removal = f"git worktree remove --force {tax.checkout}"

    def is_stopped(client, command):
        return bool(
            client.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}).stdout
        )

    assert [is_stopped(client, "git stash pop") for client in (tax, job.lead)] == [False, True]
    assert [is_stopped(job.lead, removal) for _ in range(2)] == [True, False]

    stage.git(job.main, *removal.split()[1:])
    assert f"mesh contract restore {asked}" in job.wait_for_need("unlanded")
    stage.mesh("contract", "restore", asked)
    assert (tax.checkout / "tax.py").read_text() == "RATE = 19\n"
