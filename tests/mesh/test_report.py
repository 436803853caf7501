"""One page says what to trust, riskiest first, and whatever an agent wrote stays text on it."""

import asyncio
from dataclasses import replace

from markdown_it import MarkdownIt

from mesh.board.app import Board
from mesh.reports.job import Report, report_on
from mesh.reports.job_pages import as_markdown
from mesh.workspace import Workspace
from tests.mesh.test_landing import TAX, commit, shop, tax  # noqa: F401
from tests.mesh.test_proved_landing import SKIPPED, done, feature
from tests.stories import ask

HOSTILE = "@octocat closes #1 ![x](http://a.example/i.png) `a` ``` <img src=x> ghp_" + "a1" * 18


def test_a_job_is_told_riskiest_first_in_80_columns(stage, shop, tax):
    fee, tip = (stage.start(stage.worktree(shop.checkout, name)) for name in ("fee", "tip"))
    waiting = ask(shop, "shop@tax", text="x" * 200)
    strong = done(shop, tax, TAX | {"tax.py": TAX["tax.py"] + "def unused(): return 7\n"})
    approved = done(shop, fee, feature("fee") | {"test_shop.py": SKIPPED})
    shop.mesh("contract", "approve", approved)
    stage.mesh("land", "--all", cwd=shop.checkout)
    held = done(shop, tip, feature("tip") | {"tip.py": "def double(n):\n    return 4\n"})

    report = stage.mesh("report", strong, "--json").json
    page = stage.mesh("report").stdout

    assert [one["id"] for one in report["contracts"]] == [held, approved, waiting, strong]
    assert report["decisions"][0]["command"] == f"mesh contract approve {held}  # or reopen it"
    assert report["contracts"][3]["size"] == {"files": 2, "added": 8, "removed": 0}
    for words in (
        "Approved by an agent: shop, for old tests",
        "No test notices: unused (tax.py:5)",
    ):
        assert words in page
    assert page.startswith("Needs a decision")
    assert max(map(len, page.splitlines())) < 80
    assert "Nothing has happened" not in stage.mesh("report", "--since", "1s").stdout


def test_markdown_holds_no_link_image_mention_or_secret_and_fits(stage, web, api):
    ask(web, text=HOSTILE)
    api.mesh("contract", "dispute", ask(web), "--reason", HOSTILE)

    markdown = stage.mesh("report", "--markdown").stdout

    tokens = [
        inner for token in MarkdownIt().parse(markdown) for inner in token.children or [token]
    ]
    prose = " ".join(token.content for token in tokens if token.type == "text")
    assert {token.type for token in tokens}.isdisjoint(
        ("image", "link_open", "html_inline", "html_block")
    )
    assert ("@" in prose, "#" in prose, "a1a1a1a1" in markdown) == (False, False, False)
    assert "```mermaid\nflowchart LR" in markdown
    workspace = Workspace(stage.home)
    entry = report_on(workspace, workspace.state.contracts.values()).contracts[0]
    many = as_markdown(Report((), (replace(entry, request="é" * 1900),) * 300))
    assert (len(many.encode()) < 65_536, "contracts are left out" in many) == (True, True)


def test_the_board_opens_it_with_the_diff(stage, shop, tax):
    done(shop, tax, TAX)

    async def page():
        board = Board(stage.home)
        async with board.run_test(size=(80, 24)) as pilot:
            await pilot.press("p")
            while len(board.screen_stack) < 2:
                await pilot.pause(0.05)
            return str(board.screen.query_one("Static").content)

    text = asyncio.run(asyncio.wait_for(page(), 60))

    assert ("Proved by: test_tax.py::test_tax" in text, "+def tax():" in text) == (True, True)
