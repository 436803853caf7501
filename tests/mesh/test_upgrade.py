"""Processes that the user started before an upgrade say so, and disturb none of the new ones."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mesh
from mesh.demo.stage import write
from tests.environments import copied_installation
from tests.mesh.test_board import Person, story
from tests.mesh.test_mcp import serving

NEWS = f"99.0 has replaced {mesh.__version__}"


def upgrade(file):
    write(file, file.read_text(encoding="utf-8").replace(mesh.__version__, "99.0"))


@pytest.fixture
def installed(stage, monkeypatch):
    """Run commands from a copy of the package, and return the file that holds its version."""
    python, version = copied_installation(stage)
    monkeypatch.setattr(sys, "executable", python)
    return version


def test_the_mcp_server_points_to_the_command(stage, api, installed):
    with serving(stage, api.checkout) as tools:
        tools.call("recall", query="pool")

        upgrade(installed)
        assert f"{NEWS}. Use the `mesh` command" in tools.refusal("recall", query="pool")
        assert NEWS in tools.refusal("inbox")

        installed.unlink()
        assert "moved or removed" in tools.refusal("inbox")


def test_recall_stops_reading_queries(stage, installed):
    command = [sys.executable, "-I", "-m", "mesh", "recall", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=stage.root, env=stage.environ, text=True, **pipes) as recall:
        print("pool", file=recall.stdin, flush=True)
        assert json.loads(recall.stdout.readline())["hits"] == []

        upgrade(installed)
        output, errors = recall.communicate("pool\n")

    assert (output, errors) == ("", f"mesh: {NEWS}. Run the command again.\n")


@story
async def test_the_board_asks_for_a_restart(stage, monkeypatch):
    version = Path(shutil.copy(mesh.__file__, stage.root))
    monkeypatch.setattr(mesh, "__file__", str(version))
    monkeypatch.chdir(stage.root)

    async with Person(stage) as person:
        upgrade(version)

        assert f"{NEWS}. Restart the board." in await person.sees("not up to date")
