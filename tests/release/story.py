"""One of everything that a user stores, made by the commands and hooks that users have."""

from mesh.demo.stage import wait_for, write
from tests.mesh.test_workers import DONE, Job
from tests.stories import FAILING, PASSING, PYTEST, ask, configure, contract, opening, trust

PROJECTS = {
    "web": {"RULES.md": "---\ndeny:\n  commands: [npm publish]\n---\nReleases are cut by hand.\n"},
    "api": {
        "test_good.py": PASSING,
        "test_bad.py": FAILING,
        "PLAN.md": "- Orders accept a coupon\n",
    },
}
GOOD, BAD = f"{PYTEST} test_good.py", f"{PYTEST} test_bad.py"
SEALED_TEST = "import fee\ndef test_fee(): assert fee.f(2) == 3\n"
RULE = "TYPE: rule | TEXT: Pin every dependency. | ORIGIN: a broken build"


def play(stage):
    configure(stage, 'verify.auto = "off"', "briefing.characters = 3000")
    web, api = (stage.start(stage.project(name, files)) for name, files in PROJECTS.items())
    stage.mesh("join", "--alias", "backend", cwd=api.checkout)
    trust(web, api)
    stage.mesh("trust", "--work-from", "web", cwd=api.checkout)

    proved = ask(web, "api", "--check", GOOD, "--min-passed", "1", due="2998-01-01T09:00Z")
    taken = ask(web, "backend", "--after", proved, text="쿠폰 문서", due="2998-01-02T09:00Z")
    late = ask(api, "web", text="Show the coupon field", due="2020-01-01T09:00Z")
    web.write(web.memory / "ask.md", opening(deadline="2998-01-03T09:00Z"))
    write(web.memory / "broken.md", opening("cnt_2", deadline="next friday"))
    api.prompt()
    api.mesh("contract", "accept", taken)
    write(api.checkout / "coupon.py", "OFF = 10\n")
    write(
        api.checkout / "test_good.py",
        f"{PASSING}import coupon\ndef test_off(): assert coupon.OFF\n",
    )
    api.mesh("contract", "done", proved)
    api.mesh("contract", "decline", "cnt_1", "--reason", "billing owns it")
    web.mesh("contract", "extend", taken, "--due", "2998-02-01T09:00Z")
    stage.mesh("dismiss", late)

    web.mesh("send", "api", "The coupon column is called discount_code")
    api.mesh("handoff", "Coupons are done, 1 test passes", "--check", GOOD)
    api.write(api.memory / "claim.md", f"1 test passes: `{BAD}`\n")
    stage.mesh("verify", cwd=api.checkout)

    approved = api.mesh("memory", "propose", RULE, "--json").json["candidates"][0]["id"]
    stage.mesh("memory", "approve", approved, cwd=api.checkout)
    api.mesh("memory", "propose", "TYPE: knowledge | TEXT: Coupons expire at midnight in Seoul.")
    stage.mesh("layers", "pin", "RULES.md", cwd=web.checkout)
    stage.mesh("gate", "init", cwd=web.checkout)
    stage.mesh("gate", cwd=web.checkout)
    api.hook("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force origin main"})
    return web, api


def play_a_job(stage):
    """A worker's contract is proved and landed. Another has a sealed test, and is disputed."""
    job = Job(stage)
    job.grant("--land")
    due = ("--due", "2998-01-04T09:00Z")
    landed = job.ask("tax", f"feature tax; {DONE}", terms=due)
    wait_for(lambda: contract(stage, landed)["landed"], "the landing", 120)
    sealed = write(stage.root / "sealed/test_fee.py", SEALED_TEST)
    dispute = 'mesh contract dispute "$id" --reason "There are two fees"'
    disputed = job.ask("fee", dispute, terms=(*due, "--sealed", f"{sealed}=test_fee.py"))
    wait_for(lambda: contract(stage, disputed)["disputed"], "the dispute", 120)
    job.wait_until_quiet()
    sealed.unlink()
