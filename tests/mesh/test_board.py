"""The board, driven by Textual's pilot at 80 by 24."""

import asyncio
import functools
import re
import time

import pytest
from rich.cells import cell_len

from mesh.board.app import Board
from mesh.demo.stage import write
from mesh.dialogs.membership import join
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from tests.stories import FAILING, PASSING, PYTEST, ask, contract, opening, trust, work


@pytest.fixture(autouse=True)
def in_a_folder_of_no_project(stage, monkeypatch):
    for name in ("HOME", "MESH_HOME", "CLAUDE_CONFIG_DIR", "PATH"):
        monkeypatch.setenv(name, stage.environ[name])
    monkeypatch.chdir(stage.root)


def story(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


class Person:
    def __init__(self, stage):
        self.board = Board(stage.home)
        self._running = self.board.run_test(size=(80, 24), notifications=True)

    async def __aenter__(self):
        self.pilot = await self._running.__aenter__()
        self.press = self.pilot.press
        await self.sees("Tab moves")
        return self

    async def __aexit__(self, *failure):
        await self._running.__aexit__(*failure)

    @property
    def lines(self):
        return [strip.text for strip in self.board.screen._compositor.render_strips()]

    async def sees(self, *words):
        deadline = time.monotonic() + 60
        while not all(word in "\n".join(self.lines) for word in words):
            assert time.monotonic() < deadline, "\n".join([str(words), *self.lines])
            await self.pilot.pause(0.05)
        return "\n".join(self.lines)


@story
async def test_an_empty_mesh_says_so_and_ignores_keys(stage):
    async with Person(stage) as person:
        await person.press("enter", "v", "d", "c", "down", "tab", "end")

        assert "Start a session" in await person.sees("Nothing.", "Quit")
        await person.press("q")
    assert person.board.return_code == 0


@story
async def test_what_needs_the_person_comes_first_and_news_arrives_by_itself(stage, web, api):
    async with Person(stage) as person:
        ask(web, due="3d", text="Far off")
        ask(web, due="2s", text="Pressing")

        screen = await person.sees("Needs you (1)", "Contracts (2)", "due in 3d", "overdue by")

    titles = [screen.index(title) for title in ("Needs you", "Contracts", "Dialogs (2)", "Claims")]
    assert titles == sorted(titles)
    assert screen.index("Pressing") < screen.index("Dialogs")


@story
async def test_extend_then_cancel_by_key(stage, web, api):
    asked = ask(web, due="2020-01-01")
    async with Person(stage) as person:
        await person.press("e", *"soon", "enter")
        await person.sees("can't read the time")
        await person.press("e", *"3d", "enter")
        await person.sees("Nothing.", "due in 3d")

        await person.press("tab", "c", "escape", "enter")
        await person.sees("web opened it", "the person changed deadline")
        await person.press("escape", "c", *"no", "enter")
        await person.sees("cancelled")

    assert contract(stage, asked)["history"][-1]["what"] == "cancelled it: no"
    assert [d["name"] for d in stage.mesh("status", "--json").json["dialogs"]] == ["api", "web"]


@story
async def test_dismissing_clears_the_need_but_not_the_contract(stage, web, api):
    ask(web, due="2020-01-01")
    async with Person(stage) as person:
        await person.press("d")
        await person.sees("Nothing.", "Contracts (1)")

    assert stage.mesh("status", "--json").json["needs"] == []


@story
async def test_read_a_failed_runs_output_then_verify_the_mended_tree(stage, api):
    write(api.checkout / "test_it.py", FAILING.replace("2", "2, '[red]boom[/] \\x1b[2J'"))
    write(api.memory / "handoff.md", f"1 test GREEN: `{PYTEST}`\n")
    stage.mesh("verify", cwd=api.checkout)
    async with Person(stage) as person:
        await person.sees("refuted  api: 0 passed, 1 failed")
        await person.press("enter")
        await person.sees("verdict  refuted")
        await person.press("end")
        assert "\x1b" not in await person.sees("[red]boom[/]")

        write(api.checkout / "test_it.py", PASSING)
        await person.press("escape", "shift+tab", "v")
        await person.sees("verdict  verified")
        await person.press("escape")
        await person.sees("Nothing.", "verified  api")


@story
async def test_a_check_run_by_key_closes_only_a_delivered_contract(stage, web, api):
    asked = ask(web, "api", "--check", PYTEST)
    write(api.checkout / "test_it.py", PASSING)
    async with Person(stage) as person:
        await person.press("tab", "v")
        await person.sees("verdict  verified", "Nobody has said done")
        assert contract(stage, asked)["status"] == "outstanding"

        work(api)
        api.mesh("contract", "done", asked)
        await person.press("escape")
        await person.sees("(check unverifiable)")
        await person.press("v")
        await person.sees("web → api: done")


@story
async def test_a_memory_is_shown_whole_before_it_is_approved(stage, api):
    trust(api)
    rule = "Never deploy on a Friday, " + "nor late in the day, " * 6 + "nor on payday."
    api.mesh("memory", "propose", rule)
    async with Person(stage) as person:
        await person.sees("approval")
        await person.press("a")
        await person.sees("Approve this memory?", "payday")
        await person.press("y")
        await person.sees("Approved", "Nothing.")

        api.mesh("memory", "propose", "Always squash commits before merging.")
        await person.sees("Needs you (1)")
        await person.press("r")
        await person.sees("Rejected", "Nothing.")

    loaded = stage.mesh("memory", "load", "deploy commits", "--json", cwd=api.checkout).json
    assert ["payday" in memory["text"] for memory in loaded["memories"]] == [True]


@story
async def test_a_board_that_an_agent_opened_has_only_the_agents_rights(
    stage, web, api, monkeypatch
):
    asked = ask(web, due="2020-01-01")
    monkeypatch.setenv("CLAUDE_PID", str(api.process.pid))
    async with Person(stage) as person:
        await person.press("c", "enter")
        await person.sees("can't be")

    assert contract(stage, asked)["status"] == "outstanding"


@story
async def test_korean_lines_up_and_notes_are_never_markup_or_escapes(stage, api):
    shop = stage.start(stage.project("상점"))
    ask(shop, text="[b]굵게[/] \x1b[31m 주문에 쿠폰을 적용합니다 " * 3, due="2020-01-01")
    ask(api, "상점", text="[@click=app.quit]x[/oops]")
    async with Person(stage) as person:
        screen = await person.sees("[b]굵게[/]", "[@click=app.quit]x[/oops]")
        rows = [line for line in person.lines if "outstanding" in line]
        assert {cell_len(line) for line in person.lines} == {80}

        await person.press("e")
        screen += await person.sees("Extend", "[b]굵게[/]")
        await person.press("escape", "enter")
        screen += await person.sees("opened it", "[b]굵게[/]")

    assert len(rows) == 2
    assert len({cell_len(row.partition("outstanding")[0]) for row in rows}) == 1
    assert "\x1b" not in screen


@story
async def test_fifty_dialogs_and_a_thousand_contracts_fit_and_the_cursor_holds(stage, web):
    workspace = Workspace(stage.home)
    for number in range(49):
        folder = str(write(stage.root / f"p{number}" / "README.md", "").parent)
        join(workspace, Place(folder, folder, is_git=False))
    entries = "".join(
        f"  - {{id: cnt_{n:04}, giver: web, receiver: p{n % 49}, deadline: {2100 + n}-01-01, "
        f"deliverable: task {n}}}\n"
        for n in range(1000)
    )
    write(web.memory / "plan.md", f"---\ncontracts:\n{entries}---\n")
    async with Person(stage) as person:
        await person.sees("Dialogs (50)", "Contracts (1,000)", "Claims", "Quit")
        await person.press("tab", "end", "up")
        await person.sees("task 999")

        ask(web, "p1", due="1h")
        await person.sees("Contracts (1,001)")
        await person.press("enter")
        assert "task 998" in await person.sees("opened it")


@story
async def test_a_problem_shows_its_cause_however_long_its_path(stage, web, api):
    note = write(api.memory / "결정/broken.md", opening(deadline="next/friday"))

    async with Person(stage) as person:
        assert re.search(
            r"problem +broken.md:\d+: can't read", await person.sees("Needs you (1)", "can't")
        )

        await person.press("enter")
        await person.sees("Back", "next/friday")
        assert str(note) in "".join(line.strip() for line in person.lines)
