"""Our processes are killed and frozen at seeded points while two sessions work."""

import contextlib
import os
import random
import signal
import threading

import pytest

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from mesh.verifier.run_queue import read_tickets
from tests.stories import (
    PASSING,
    PYTEST,
    ask,
    bell,
    configure,
    contract,
    opening,
    sidecars,
    trust,
    work,
)

KILLS = int(os.environ.get("MESH_TEST_KILLS", "15"))
ROLES = ("sidecar", "sidecar", "verifier", "verifier", "embedder", "model")


class Killer(threading.Thread):
    def __init__(self, home):
        super().__init__(daemon=True)
        self.home, self.victims, self.called_off = home, [], threading.Event()

    def run(self):
        chance = random.Random(0)
        while len(self.victims) < KILLS and not self.called_off.wait(chance.uniform(0, 0.8)):
            if alive := processes.running(self.home, chance.choice(ROLES)):
                victim = chance.choice(alive)
                with contextlib.suppress(ProcessLookupError):
                    os.kill(victim.pid, signal.SIGKILL)
                    self.victims.append(victim.role)


def test_nothing_is_lost_to_kills_and_everything_comes_back(stage):
    stage.home.config.unlink()
    web, api = (stage.start(stage.project(name)) for name in ("web", "api"))
    trust(web, api)
    write(api.memory / "pool.md", "The Postgres connection pool is capped; requests then queue.")
    killer, asked = Killer(stage.home), []

    killer.start()
    try:
        while killer.is_alive():
            number = len(asked)
            asked.append(ask(web, "api", "--check", PYTEST))
            write(web.memory / f"outbound_to_api_20270101_{number}.md", f"message {number}.")
            api.write(f"test_{number}.py", PASSING)
            work(api)
            api.prompt("what is the pool capped at?")
            done = f"---\ncontract_id: {asked[-1]}\nstatus: consumed\n---\n"
            api.write(api.memory / f"done_{number}.md", done)
            proposal = api.mesh(
                "memory", "propose", f"Job {number} runs on queue q{number}x", "--json"
            )
            approve = ("memory", "approve", proposal.json["candidates"][0]["id"])
            assert stage.mesh(*approve, cwd=api.checkout).exit_code == 0
            web.prompt()
    finally:
        killer.called_off.set()

    def is_mended():
        api.prompt()
        web.prompt()
        return stage.mesh("contract", "list", "--json").json["contracts"] == []

    wait_for(is_mended, "every check to close its contract", 60 + 5 * len(asked))
    assert len(killer.victims) == KILLS
    assert {contract(stage, one)["verdict"] for one in asked} == {"verified"}
    assert [n for n in range(len(asked)) if f"message {n}." not in api.printed] == []
    assert stage.mesh("memory", "verify", cwd=api.checkout).exit_code == 0
    assert api.mesh("memory", "pending", "--json").json["candidates"] == []
    found = api.mesh("recall", "why is the database hanging under load?", "--json").json
    assert (found["mode"], found["hits"][0]["file"]) == ("hybrid", str(api.memory / "pool.md"))
    assert len(sidecars(web)) == len(sidecars(api)) == 1
    wait_for(lambda: not read_tickets(stage.home), "the queue to be empty")


@pytest.mark.parametrize("frozen", ["the watch holder", "the receiver's sidecar"])
def test_a_frozen_sidecar_is_replaced_and_mail_still_comes(stage, web, api, frozen):
    (sidecar,) = sidecars(web if frozen == "the watch holder" else api)
    os.kill(sidecar.pid, signal.SIGSTOP)

    write(web.memory / "request.md", opening())

    api.hear("cnt_1")
    assert not processes.is_alive(sidecar.pid, sidecar.started)
    web.prompt()
    api.prompt()
    assert len(sidecars(web)) == len(sidecars(api)) == 1


@pytest.mark.parametrize("order", [("web", "api"), ("api", "web")])
def test_an_idle_session_is_woken_though_its_sidecar_was_killed(stage, order):
    """The first to start holds the watch."""
    clients = {name: stage.start(stage.project(name)) for name in order}
    web, api = clients["web"], clients["api"]
    os.kill(sidecars(api)[0].pid, signal.SIGKILL)

    ask(web)

    wait_for(bell(api).exists, "the bell")
    assert len(sidecars(api)) == 1


@pytest.mark.parametrize("blow", [signal.SIGSTOP, signal.SIGKILL])
def test_a_run_is_made_again_when_its_verifier_is_struck(stage, web, api, blow):
    configure(stage, 'verify.sandbox = "off"')
    trust(web, api)
    began, go = stage.root / "began", stage.root / "go"
    waiting = (
        "import os, time\n\ndef test_it():\n"
        f"    open({str(began)!r}, 'w').close()\n"
        f"    while not os.path.exists({str(go)!r}):\n        time.sleep(0.01)\n"
    )
    asked = ask(web, "api", "--check", PYTEST)
    api.write("test_it.py", waiting)
    work(api)
    api.write(api.memory / "done.md", f"---\ncontract_id: {asked}\nstatus: consumed\n---\n")
    wait_for(began.exists, "the run")

    os.kill(processes.running(stage.home, "verifier")[0].pid, blow)
    go.touch()

    wait_for(lambda: contract(stage, asked)["status"] == "consumed", "a second run")
