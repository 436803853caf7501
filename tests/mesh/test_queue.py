"""One job can't block the rest, and whoever waits is told how it is getting on."""

import shutil
import socket
import sys
from pathlib import Path

from mesh.demo.stage import wait_for
from mesh.runtime import processes
from mesh.verifier import daemon, jobs
from mesh.verifier.run_queue import Ticket, next_to_start, progress_of, read_tickets
from mesh.workspace import Workspace
from tests.stories import FAILING, PASSING, PYTEST, ask, configure, trust

HANGING = "import time\ndef test_it(): time.sleep(600)"


def ticket(project, step=None, key=None, reaches_services=False):
    return Ticket(project, key, reaches_services, step=step)


def test_a_project_with_no_run_goes_first_even_when_the_cores_are_taken():
    running = [ticket("api", "running"), ticket("api", "running")]
    api, web = ticket("api"), ticket("web")

    assert next_to_start([*running, api, web], cores=2) is web
    assert next_to_start([*running, api], cores=2) is None
    assert next_to_start([*running, api], cores=3) is api
    assert progress_of(api, [*running, api, web]) == "number 2 in the queue, with 2 running"


def test_equal_runs_and_those_that_reach_services_go_one_at_a_time():
    running = ticket("api", "running", "a", reaches_services=True)
    equal, other = ticket("web", key="a"), ticket("web", reaches_services=True)
    confined = ticket("web")

    assert next_to_start([running, equal, other], cores=8) is None
    assert next_to_start([running, equal, other, confined], cores=8) is confined


def test_a_hanging_job_holds_up_no_other_and_cancelling_ends_it(stage, web, api):
    api.write("test_it.py", HANGING)
    web.write("test_it.py", PASSING)
    trust(web, api)
    contract = ask(web, "api", "--check", PYTEST)
    wait_for(lambda: [one for one in read_tickets(stage.home) if "running" in one.step], "the run")

    assert web.mesh("check", "--", PYTEST).exit_code == 0
    assert web.mesh("contract", "cancel", contract).exit_code == 0

    wait_for(lambda: not processes.running(stage.home, "verifier"), "the verifier to leave")
    assert read_tickets(stage.home) == []


def test_done_exits_3_while_the_check_still_runs_and_says_where_it_is(stage, web, api):
    api.write("test_it.py", HANGING)
    trust(web, api)
    contract = ask(web, "api", "--check", PYTEST)
    impatient = (
        "from mesh.contracts import commands; commands.WAIT_SECONDS = 0\n"
        "from mesh.cli.main import main; main()"
    )

    argv = [sys.executable, "-c", impatient, "contract", "done", contract]
    result = stage.run(argv, api.checkout, api.environ)

    assert result.exit_code == 3
    assert "It is still open (" in result.stdout


def test_an_error_of_ours_ends_one_job_and_appears_under_needs_you(stage, monkeypatch):
    configure(stage, 'verify.auto = "off"')
    ids = {}
    for name in ("odd", "other"):
        project = stage.project(name, {"test_it.py": FAILING})
        stage.mesh("trust", cwd=project)
        terms = ("--to", name, "--check", PYTEST, "Mend it", "--json")
        ids[name] = stage.mesh("contract", "new", *terms, cwd=project).json["contract"]["id"]
    configure(stage)
    check_start = jobs.check_start

    def fail_for_one(workspace, contract, asker):
        if contract.id == ids["odd"]:
            raise RecursionError("too deep")
        check_start(workspace, contract, asker)

    monkeypatch.setattr(jobs, "check_start", fail_for_one)
    monkeypatch.setenv("PATH", stage.environ["PATH"])
    workspace = Workspace(stage.home)
    daemon.work(workspace, started_from="")

    assert list(workspace.state.evidence.start_checks) == [ids["other"]]
    (need,) = stage.mesh("status", "--json").json["needs"]
    assert f"{ids['odd']} ended in our own failure (RecursionError: too deep)" in need["text"]
    log = stage.home.logs / "verifier.log"
    assert "RecursionError" in log.read_text()
    log.unlink()


def test_the_network_is_granted_with_the_variables_that_the_tests_read(stage):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = str(server.getsockname()[1])
        test = (
            "import os, socket\ndef test_it():\n"
            f"    socket.create_connection(('127.0.0.1', {port}))\n"
            f"    assert os.environ['SHOP_PORT'] == '{port}'"
        )
        project = stage.project("shop", {"test_it.py": test})
        stage.environ |= {"SHOP_PORT": port, "OTHER_PORT": "1"}
        assert "mesh trust --network" in stage.mesh("check", "--", PYTEST, cwd=project).stdout

        granted = stage.mesh("trust", "--network", cwd=project).stdout

        assert "development databases" in granted
        assert 'verify.pass_env = ["SHOP_PORT"]' in granted
        del stage.environ["SHOP_PORT"]
        session = stage.start(project, SHOP_PORT=port)
        session.write("HANDOFF.md", f"1 test passes: `{PYTEST}`")
        wait_for(lambda: session.mesh("claims").stdout.startswith("verified"), "the run")


def test_with_no_sandbox_init_doctor_and_status_give_the_fix(stage):
    ran = stage.root / "ran"
    project = stage.project("shop", {"test_it.py": f"def test_it(): open({str(ran)!r}, 'w')"})
    programs = stage.root / "programs"
    programs.mkdir()
    for name in ("git", "sh"):
        (programs / name).symlink_to(shutil.which(name))
    stage.environ["PATH"] = f"{programs}:{Path(sys.executable).parent}"

    for command in (["init", "--yes"], ["doctor"], ["status"]):
        result = stage.mesh(*command, cwd=project)
        assert "apt install bubblewrap" in " ".join((result.stdout + result.stderr).split())
    assert not ran.exists()
    assert stage.mesh("check", "--", PYTEST, cwd=project).exit_code == 0
