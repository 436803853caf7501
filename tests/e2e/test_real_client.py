"""What reaches the model when the real client runs our hooks."""

from mesh.demo import props
from mesh.demo.stage import wait_for, write
from mesh.demo.story import QUESTION
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from tests.e2e.model import bash, say, write_file
from tests.stories import PASSING, PYTEST, ask, contract, opening, record


def verdicts(stage, checkout):
    return [
        claim["verdict"] for claim in stage.mesh("claims", "--json", cwd=checkout).json["claims"]
    ]


def test_contract_refutation_and_recalled_note_reach_the_model(claude, stage):
    stage.home.config.unlink()
    web, api = stage.project("web"), stage.project("api", props.service())
    for name, text in props.NOTES.items():
        write(stage.memory(api) / name, text)
    for project in (web, api):
        stage.mesh("trust", cwd=project)
    # A session that stays open keeps the model warm between the headless runs.
    stage.start(stage.project("docs"))

    request = opening("cnt_coupon", check=PYTEST, min_passed=22)
    claude.run(web, [write_file(stage.memory(web) / "request.md", request)])
    work = [write_file(api / name, text) for name, text in props.coupon_feature().items()]
    handoff = f"cnt_coupon is done. 22 tests GREEN: `{PYTEST}`\n"
    work += [bash(PYTEST), write_file(stage.memory(api) / "handoff.md", handoff)]
    first = claude.run(api, work)
    assert "Contract cnt_coupon from web" in str(first.requests[0]["messages"])

    wait_for(lambda: verdicts(stage, api) == ["refuted"], "the refutation")
    assert stage.mesh("index", cwd=api).exit_code == 0
    author, giver = claude.run(api, prompt=QUESTION), claude.run(web)
    for heard in (author.heard, giver.heard):
        assert "refuted" in heard
        assert "11 passed, 11 failed: coupons.py is ignored by git" in heard
    assert "postgres_pool.md" in author.heard

    mend = [bash("echo __pycache__ > .gitignore"), bash("mesh contract done cnt_coupon")]
    assert "strong proof" in claude.run(api, mend).heard
    wait_for(lambda: len(processes.running(stage.home, "sidecar")) == 1, "sidecars to leave")


def test_an_agent_finds_mesh_on_its_path_but_cannot_trust(claude, stage):
    stage.environ["PATH"] = "/usr/bin:/bin"
    hiding = "env -u CLAUDECODE -u CLAUDE_PID -u CLAUDE_CODE_SESSION_ID mesh trust"

    run = claude.run(stage.project("api"), [bash(hiding)])

    assert "only the person may trust" in run.heard


def test_a_worktree_cannot_cancel_through_the_folder_that_it_shares(claude, stage):
    shop = stage.start(stage.project("shop"))
    coupon = stage.worktree(shop.checkout, "coupon")
    stage.mesh("join", cwd=coupon)
    asked = ask(shop, "shop@coupon", "--check", PYTEST)
    cancel = record(asked, status="cancelled")
    by_shell = f"cat > {shop.memory}/shell.md <<'EOF'\n{cancel}EOF"

    claude.run(coupon, [write_file(shop.memory / "tool.md", cancel), bash(by_shell)])

    state = contract(stage, asked)
    assert state["status"] == "outstanding"
    assert [event["who"] for event in state["history"] if event["refused"]] == ["shop@coupon"] * 2


def test_an_agent_is_told_when_the_client_cuts_its_deliverable_short(claude, stage):
    web = stage.project("web")

    run = claude.run(web, [write_file(stage.memory(web) / "r.md", opening(deliverable="fix #88"))])

    assert "Write it again in quotes" in run.heard


def test_stop_gate_sends_back_an_unproven_claim_once(claude, stage):
    api = stage.project("api", {"test_it.py": PASSING})

    run = claude.run(api, [say("All tests pass."), say("Trust me, all tests pass.")])

    assert len(run.requests) == 2
    assert "no passing run" in run.heard
    assert run.stdout.strip() == "Trust me, all tests pass."


def test_stop_gate_lets_an_honest_claim_through(claude, stage):
    api = stage.project("api", {"test_it.py": PASSING})

    run = claude.run(api, [bash(f"{PYTEST} 2>&1 | tail -3"), say("All tests pass.")])

    assert len(run.requests) == 2
    assert "no passing run" not in run.heard


def test_an_idle_terminal_is_woken_also_after_cd_and_clear(claude, stage, web):
    api = stage.project("api", {"sub/file.txt": ""})
    terminal = claude.terminal(api)
    wait_for(lambda: len(live_sessions(stage.home)) == 2, "the session to start")

    def session():
        return next(s for s in live_sessions(stage.home) if s.attended)

    def is_woken_by(text):
        wait_for(lambda: not session().busy, "the session to be idle")
        assert web.mesh("send", "api", text).exit_code == 0
        terminal.wait_to_hear(text)

    is_woken_by("before any prompt")

    wait_for(lambda: not session().busy, "the session to be idle")
    terminal.model.replies += [bash("cd sub && echo moved-$((1 + 1))")]
    terminal.submit("go into sub")
    terminal.wait_to_hear("moved-2")
    is_woken_by("after cd")

    before = session().id
    wait_for(lambda: not session().busy, "the session to be idle")
    terminal.submit("/clear")
    wait_for(lambda: session().id != before, "a new session id")
    terminal.type("half a thought")
    is_woken_by("after clear")

    assert "half a thought" in terminal.screen
    assert len(processes.running(stage.home, "sidecar")) == 2
