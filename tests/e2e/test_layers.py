"""Layers and the session gate, with the real client."""

import json
import uuid

import pytest

from mesh.demo.stage import write
from tests.e2e.claude import Model
from tests.e2e.model import bash, write_file
from tests.stories import configure

RULES = "---\ndeny:\n  commands: [touch released]\n---\nReleases are cut by Mina alone.\n"


@pytest.fixture
def shop(stage):
    configure(stage, f'layers.policy = "{stage.root / "policy.md"}"')
    shop = stage.project("shop", {"api/CLAUDE.md": RULES, "CLAUDE.md": "Be brief.\n"})
    assert stage.mesh("layers", "pin", "api/CLAUDE.md", cwd=shop).exit_code == 0
    return shop


def test_a_deny_rule_stops_the_command_and_the_edit_of_its_file(claude, shop):
    steps = [bash("touch released"), bash("echo > api/CLAUDE.md"), bash("touch built")]

    run = claude.run(shop, steps)

    assert "denies the command `touch released`" in run.heard
    assert [(shop / name).exists() for name in ("released", "built")] == [False, True]
    assert (shop / "api/CLAUDE.md").read_text() == RULES


def test_layers_1_and_2_reach_the_model_again_after_compact(claude, stage, shop):
    fact = write(stage.memory(shop) / "pool.md", "# Pool\n\nIt is small.\n\nIts size is 20.\n")
    assert stage.mesh("layers", "promote", str(fact), cwd=shop).exit_code == 0
    session = str(uuid.uuid4())

    first = claude.run(shop, [], "remember the word quince", "--session-id", session)
    claude.run(shop, [{"text": "<summary>Work began.</summary>"}], "/compact", "--resume", session)
    later = claude.run(shop, [], "go on", "--resume", session)

    assert ("quince" in first.heard, "quince" in later.heard) == (True, False)
    for run in (first, later):
        assert run.heard.count("Releases are cut by Mina alone.") == 1
        assert run.heard.count("Its size is 20.") == 1
    loads = stage.mesh("layers", "log", "--json", cwd=shop).json["loads"]
    assert str(shop / "CLAUDE.md") in [load["file"] for load in loads]


def test_mesh_run_puts_layer_1_into_the_system_prompt(claude, stage, shop):
    model = Model()
    try:
        command = ["mesh", "run", "--", claude.binary, "-p", "hello"]
        assert stage.run(command, shop, claude.environ(model)).exit_code == 0
    finally:
        model.close()

    assert "Releases are cut by Mina alone." in json.dumps(model.requests[0]["system"])


def test_a_forced_gate_stops_work_until_the_package_is_repaired(claude, stage, shop):
    stage.mesh("gate", "init", cwd=shop)
    write(shop / ".mesh.toml", 'gate.mode = "forced"')
    playbook = shop / "memory" / "mica_playbook.md"
    playbook.unlink()

    run = claude.run(shop, [bash("touch early"), write_file(playbook, "x"), bash("touch late")])

    assert "DI-001" in json.dumps(run.requests[0]["messages"])
    assert [(shop / name).exists() for name in ("early", "late")] == [False, True]
