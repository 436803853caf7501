"""An agent learns nothing of another group from any report. The person sees everything."""

import pytest

from mesh.demo.stage import write
from tests.mesh.test_mcp import serving
from tests.stories import FAILING, PYTEST, ask, opening, trust

REPORTS = ("status", "graph", "log", "ps", "drift list", "contract list", "contract list --all")


@pytest.fixture
def secret(stage):
    """A project with a held contract, a refuted claim and a broken note. Returns their names."""
    shop = stage.start(stage.project("hushhush", {"test_it.py": FAILING}))
    trust(shop)
    held = ask(shop, "hushhush", "--check", PYTEST, text="hushhush merger")
    write(shop.checkout / "test_it.py", "def test_it():\n    customer = 'hushhush'\n")
    assert shop.mesh("contract", "done", held).exit_code == 3
    note = shop.mesh("handoff", "9 hushhush tests pass", "--check", PYTEST, "--json").json
    [claim] = shop.mesh("verify", "--json").json["claims"]
    write(shop.memory / "hushhush.md", "---\ncontracts: [\n---\n")
    shop.hook("PreToolUse", tool_name="Bash", tool_input={"command": "git push -f origin main"})
    return held, claim["id"], note["handoff"]["file"]


def test_no_report_crosses_a_group(stage, api, secret):
    held, claim, note = secret
    assert "hushhush" in api.mesh("status").stdout
    stage.mesh("join", "--group", "client", cwd=api.checkout)
    own = ask(api)
    unjoined = stage.worktree(api.checkout, "tax")

    for report in REPORTS:
        words = [*report.split(), "--json"]
        assert "hushhush" in stage.mesh(*words, cwd=api.checkout).stdout, report
        assert "hushhush" not in api.mesh(*words).stdout, report
    newcomer = stage.run(["mesh", "status"], unjoined, {"CLAUDECODE": "1"}).stdout
    assert (own in newcomer, "hushhush" in newcomer) == (True, False)

    for command in (
        *(f"contract {verb} {held}" for verb in ("show", "done", "approve", "cancel")),
        f"contract show {held[:9]}",
        f"contract new --to api --after {held} next",
        f"verify {held}",
        f"claims {claim}",
        f"dismiss {held}",
    ):
        result = api.mesh(*command.split())
        assert (result.exit_code, "hushhush" in str(result)) == (2, False), command
    assert "another group" in api.mesh("claims", note).stderr

    with serving(stage, api.checkout) as tools:
        assert "no contract" in tools.refusal("list_contracts", id=held)
        assert "hushhush" not in str(tools.call("log"))


def test_a_prerequisite_in_another_group_is_not_described(stage, web, api):
    earlier = ask(web, "web", text="hushhush merger")
    web.mesh("contract", "done", earlier, "--note", "hushhush result")
    stage.mesh("join", "--group", "client", cwd=web.checkout)
    docs = stage.start(stage.project("docs"))

    docs.write(docs.memory / "next.md", opening(giver="docs", after=f"[{earlier}]"))

    assert "hushhush" not in api.hear("cnt_1")
