import os
import pty
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from mesh.workspace import Workspace
from tests.stories import FAILING, PASSING, PYTEST, configure, trust
from tests.verify.conftest import needs_sandbox
from verify.run.copy.slots import plain_folder

GREEN = f"All tests pass: `{PYTEST}`\n"


def verdicts(client):
    return [claim["verdict"] for claim in client.mesh("claims", "--json").json["claims"]]


def runs(stage):
    return list(Workspace(stage.home).state.evidence.runs.values())


def test_a_verified_claim_goes_stale_and_then_regresses_without_being_refuted(api):
    trust(api)
    api.write("test_it.py", PASSING)
    api.write("HANDOFF.md", GREEN)
    wait_for(lambda: verdicts(api) == ["verified"], "the unasked run")

    api.write("HANDOFF.md", GREEN + "\nNotes are not part of the tree.\n")
    assert verdicts(api) == ["verified"]
    api.write("test_it.py", FAILING)
    assert verdicts(api) == ["stale"]

    (claim,) = api.mesh("verify", "--json").json["claims"]
    assert (claim["verdict"], claim["failed"]) == ("stale", 1)
    assert "regressed" in claim["reason"]


def test_nothing_runs_in_an_untrusted_project_unless_the_person_types_it(stage, api):
    api.write("test_it.py", PASSING)
    api.write("HANDOFF.md", GREEN)

    assert api.mesh("trust").exit_code == 2
    assert api.mesh("verify").exit_code == 3
    assert api.mesh("check", "--", *PYTEST.split()).exit_code == 3
    assert runs(stage) == []

    assert stage.mesh("verify", cwd=api.checkout).exit_code == 0
    trust(api)
    stage.mesh("trust", "--revoke", cwd=api.checkout)
    assert "not trusted" in api.mesh("verify", "--force").stdout


def test_an_agent_cannot_trust_through_a_test_or_by_editing_our_files(stage, api):
    configure(stage, 'verify.sandbox = "off"')
    trust(api)
    command = [*processes.command("mesh"), "trust", "--allow", "evil"]
    environ = {key: stage.environ[key] for key in ("HOME", "MESH_HOME", "CLAUDE_CONFIG_DIR")}
    call = f"subprocess.run({command!r}, env={environ!r}, cwd={str(api.checkout)!r})"
    api.write(
        "test_it.py", f"import subprocess\ndef test_it():\n    assert {call}.returncode == 2\n"
    )

    result = stage.mesh("check", "--", *PYTEST.split(), cwd=api.checkout)
    assert result.exit_code == 0, result.stdout

    edit = api.hook(
        "PreToolUse", tool_name="Write", tool_input={"file_path": str(stage.home.config)}
    )
    assert edit.json["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_with_no_sandbox_an_unknown_command_runs_only_once_the_person_allows_it(stage, api):
    configure(stage, 'verify.sandbox = "off"')
    trust(api)
    api.write("check.sh", "#!/bin/sh\nexit 0\n").chmod(0o755)
    assert api.mesh("check", "--", "./check.sh").exit_code == 3

    stage.mesh("trust", "--allow", "./check.sh", cwd=api.checkout)

    result = api.mesh("check", "--", "./check.sh")
    assert result.exit_code == 0, result.stdout


@needs_sandbox
def test_an_unknown_command_is_verified_unasked_in_the_sandbox_of_a_trusted_project(stage, api):
    peek = f"import os\ndef test_hidden(): assert not os.path.exists({str(stage.home.journal)!r})"
    api.write("test_it.py", peek)
    api.write("scripts/test", "#!/bin/sh\npython -m pytest -q\n").chmod(0o755)
    assert "not trusted" in api.mesh("check", "--", "scripts/test").stdout
    trust(api)

    api.write("HANDOFF.md", "1 test passes: `scripts/test`\n")

    wait_for(lambda: verdicts(api) == ["verified"], "the unasked run")
    assert [run.sandboxed for run in runs(stage)] == [True]


def test_a_failure_is_not_refuted_when_its_author_was_seen_passing_on_the_same_files(stage, api):
    api.write("test_it.py", "import os\ndef test_it():\n    assert len(os.environ.get('x', ''))")
    api.write("HANDOFF.md", GREEN)
    assert stage.mesh("verify", cwd=api.checkout).exit_code == 1

    api.environ["x"] = "1"
    assert api.bash(PYTEST).exit_code == 0

    result = stage.mesh("verify", cwd=api.checkout)
    assert (result.exit_code, "passed in its author's session" in result.stdout) == (3, True)


def test_a_state_folder_with_a_space_breaks_no_makefile(stage):
    files = {"Makefile": "test:\n\tcd $(CURDIR) && python -m pytest -q\n", "test_it.py": PASSING}
    project = stage.project("api", files)
    stage.environ["MESH_HOME"] = str(stage.root / "Application Support")
    copies = plain_folder(stage.root / "Application Support/cache")

    assert stage.mesh("check", "--", "make", "test", cwd=project).exit_code == 0

    assert copies.is_dir()
    stage.mesh("uninstall", "--purge")
    assert not copies.exists()


def test_old_notes_start_no_runs_and_a_fresh_one_only_a_sample(stage):
    project = stage.project("api", {f"test_{n}.py": PASSING for n in range(4)})
    many = "".join(f"- Part {n}: all tests pass (`{PYTEST} test_{n}.py`)\n" for n in range(4))
    os.utime(write(stage.memory(project) / "old.md", many), (1e9, 1e9))
    configure(stage, "verify.sample = 1")
    api = stage.start(project)
    trust(api)

    api.write(api.memory / "new.md", many)

    wait_for(lambda: "verified" in verdicts(api), "the spot check")
    wait_for(lambda: not processes.running(stage.home, "verifier"), "the verifier to leave")
    assert [run.command for run in runs(stage)] == [f"{PYTEST} test_3.py"]
    assert len(api.mesh("verify", "--sample", "2", "--json").json["claims"]) == 2


def test_auto_idle_waits_for_the_turn_to_end_and_off_for_ever(stage, api):
    configure(stage, 'verify.auto = "off"')
    trust(api)
    api.prompt()
    api.write("test_it.py", PASSING)
    api.write("HANDOFF.md", GREEN)
    for auto in ("off", "idle"):
        configure(stage, f'verify.auto = "{auto}"')
        stage.run(processes.command("mesh.verifier"), stage.root)
        assert runs(stage) == []

    api.stop()

    wait_for(lambda: verdicts(api) == ["verified"], "the run")


def test_equal_runs_are_shared_by_all_who_ask(stage, api):
    trust(api)
    api.write("test_it.py", PASSING)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: api.mesh("check", "--", *PYTEST.split()), range(4)))

    assert [result.exit_code for result in results] == [0] * 4
    assert len(runs(stage)) == 1
    api.mesh("check", "--force", "--", *PYTEST.split())
    assert len(runs(stage)) == 2


def test_a_claim_borrows_its_sessions_command_and_is_not_refuted_by_count(stage, api):
    api.write("test_it.py", PASSING)
    api.write("HANDOFF.md", "22 tests GREEN.\n")
    assert "no command" in stage.mesh("verify", cwd=api.checkout).stdout

    api.bash(f"{PYTEST} test_it.py")
    api.write("HANDOFF.md", "22 tests GREEN.\n")

    (claim,) = stage.mesh("verify", "--json", cwd=api.checkout).json["claims"]
    assert (claim["command"], claim["command_run"]) == (None, f"{PYTEST} test_it.py")
    assert claim["verdict"] == "unverifiable"
    assert "borrowed" in claim["reason"]


def test_a_claim_runs_in_the_folder_where_its_session_ran_the_command(stage, api):
    api.write("test_it.py", FAILING)
    api.write("orders/test_orders.py", PASSING)
    api.bash(f"cd orders && {PYTEST}")
    api.write("HANDOFF.md", GREEN)

    (claim,) = stage.mesh("verify", "--json", cwd=api.checkout).json["claims"]

    assert (claim["verdict"], claim["command_run"]) == ("verified", f"cd orders && {PYTEST}")


def test_a_caller_that_is_told_to_end_leaves_no_variables_in_the_copy(stage):
    project = stage.project("api", {"test_it.py": "import time\ntime.sleep(600)"})
    copies = stage.home.cache / "copies"
    command = processes.command("mesh", "check", "--", PYTEST)

    with subprocess.Popen(command, cwd=project, env=stage.environ) as caller:
        try:
            wait_for(lambda: list(copies.glob("*/run/shims/mesh-start")), "the run")
        finally:
            caller.terminate()

    assert list(copies.glob("*/run/shims")) == []


def test_reading_an_unproven_claim_warns_and_the_reader_hears_when_it_is_refuted(stage, web, api):
    api.write("test_it.py", FAILING)
    note = api.write(api.memory / "status.md", GREEN)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(note)}}

    assert "verdict: unverified" in web.hook("PostToolUse", **read).briefing
    assert web.hook("PostToolUse", **read).stdout == ""
    assert stage.mesh("verify", cwd=api.checkout).exit_code == 1

    assert "api's claim" in web.prompt()
    assert stage.mesh("status", "--check").exit_code == 1


def test_a_file_is_verified_with_no_install_daemon_or_model(stage):
    project = stage.project("alone", {"test_it.py": FAILING, "docs/status.md": GREEN})
    (stage.claude / "settings.json").unlink()

    result = stage.mesh(
        "verify", "docs/status.md", "--junit", str(stage.root / "r.xml"), cwd=project
    )

    assert result.exit_code == 1
    assert len(ElementTree.parse(stage.root / "r.xml").findall(".//failure")) == 1
    assert processes.running(stage.home) == []
    assert stage.git(project, "status", "--porcelain", "--ignored") == ""
    assert stage.mesh("verify", "missing.md", cwd=project).exit_code == 2


def test_trust_at_a_terminal_offers_the_ignored_file_that_a_trial_run_lacked(stage):
    test = "def test_it():\n    assert open('.env').read()\n"
    project = stage.project(
        "api", {".gitignore": ".env\n", ".env": "A=1", "tests/test_it.py": test}
    )
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")

    streams = {"stdin": terminal, "stdout": terminal, "stderr": subprocess.DEVNULL}
    subprocess.run(
        processes.command("mesh", "trust"), cwd=project, env=stage.environ, check=True, **streams
    )

    screen = os.read(keyboard, 65536).decode()
    assert "Copy the ignored .env into runs?" in screen
    assert stage.mesh("check", "--", *PYTEST.split(), cwd=project).exit_code == 0


class TestStopGate:
    def test_it_blocks_once_for_each_tree_and_needs_no_trust(self, api):
        api.write("test_it.py", PASSING)
        api.bash(PYTEST)
        assert api.stop("All tests pass.") == ""

        api.write("orders.py", "x = 1\n")
        assert PYTEST in api.stop("All tests pass.")
        api.write("orders.py", "x = 2\n")
        assert api.stop("All tests pass.") == ""
        api.prompt()
        assert "no passing run" in api.stop("All tests pass.")
        api.prompt()
        assert api.stop("Really, the suite is green.") == ""

    def test_a_failure_hidden_by_a_pipe_is_no_proof(self, api):
        api.write("test_it.py", FAILING)
        api.bash(f"{PYTEST} | tail -1")

        assert api.stop("One test still fails, so the tests are not passing yet.") == ""
        assert "it failed on these same files" in api.stop("All tests pass.")

    def test_an_honest_report_of_a_mixed_run_passes(self, api):
        api.write("test_it.py", PASSING)
        api.write("orders.py", "import os\n")
        api.bash(f"{PYTEST} && ruff check --no-cache .")

        assert api.stop("The tests pass. One lint error is left.") == ""
        assert "it failed on these same files" in api.stop("Tests and lint pass.")

    def test_a_background_run_counts_when_it_ends_and_not_at_launch(self, api):
        output = write(api.stage.root / "task.output", "3 passed in 0.1s\n")
        launch = {"stdout": "", "backgroundTaskId": "b1", "backgroundOutputPath": str(output)}

        def start_in_background():
            api.hook(
                "PostToolUse",
                tool_name="Bash",
                tool_input={"command": PYTEST},
                tool_response=launch,
            )

        start_in_background()
        assert "no passing run" in api.stop("All tests pass.")
        api.write("orders.py", "")
        start_in_background()
        api.prompt("<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>")
        assert api.stop("All tests pass.") == ""


def test_secrets_in_a_runs_output_reach_no_file_of_ours(stage):
    token, password = "ghp_" + "Zq9" * 12, "MADEUP-correct-horse-battery-staple-9"
    test = (
        "from settings import *\n"
        "def test_password():\n    print('DB_PASS=' + PW)\n    assert PW == 'expected-value'\n"
        "def test_token():\n    assert GH == 'expected-value'\n"
    )
    settings = f"GH = {token!r}\nPW = {password!r}\n"
    project = stage.project("shop", {"test_it.py": test, "settings.py": settings})
    junit = stage.root / "report.xml"

    result = stage.mesh("check", "--junit", str(junit), "--", PYTEST, cwd=project)

    files = [junit, *stage.home.journal.iterdir(), *stage.home.logs.rglob("*.*")]
    everything = result.stdout + "".join(file.read_text(encoding="utf-8") for file in files)
    assert result.exit_code == 1
    assert [piece for piece in ("Zq9", "MADEUP", "staple") if piece in everything] == []
