"""Photograph the board while the demo's story stands at the refuted claim."""

import asyncio
import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

from mesh.board.app import Board
from mesh.board.panel import Panel
from mesh.demo.narrator import Narrator
from mesh.demo.stage import Stage, wait_for, write
from mesh.demo.story import Story

SIZE = (100, 18)


def play(stage: Stage) -> None:
    """The worktree's scene goes first, so that a closed contract shows beside the open one."""
    write(stage.home.config, 'recall.model = ""\n')
    story = Story(stage, Narrator(*[lambda _: None] * 4))
    web, api, _ = story.sessions_start()
    story.worktree()
    story.claim(web, api, story.ask(web, api, "api"))
    wait_for(lambda: re.search("overdue by [1-9]", stage.mesh("status").stdout), "the deadline")
    for client in (web, *stage.clients[3:]):
        client.stop()


async def photograph(stage: Stage) -> str:
    board = Board(stage.home)
    async with board.run_test(size=SIZE) as pilot:
        while not board.query_one("#claims", Panel).rows:
            await pilot.pause(0.05)
        await pilot.press("down")
        await pilot.pause(0.3)
        return board.export_screenshot()


def main() -> None:
    with (
        tempfile.TemporaryDirectory(prefix="mesh-demo-") as folder,
        contextlib.closing(Stage(Path(folder))) as stage,
    ):
        play(stage)
        os.environ.clear()
        # The board abbreviates the home folder, which keeps the temporary path out of the picture.
        os.environ.update(stage.environ | {"HOME": str(stage.root)})
        os.chdir(stage.root)
        picture = asyncio.run(photograph(stage))
    # Viewing the picture should fetch no font from anywhere.
    Path(sys.argv[1]).write_text(re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.S), "utf-8")


if __name__ == "__main__":
    main()
