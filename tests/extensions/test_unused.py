"""A prompt imports only the extensions that its project uses."""

import json
import re
import sys

import pytest

from mesh.demo.stage import Client, write
from mesh.extensions.layers.state import layers_in
from mesh.workspace import Workspace, deny_file
from scanner.journal.checkpoint import save_checkpoint
from tests.stories import configure

QUESTION = "why does the connection pool hang under load?"
ANSWER = "The connection pool hangs under load when its size is below the number of workers.\n"
ANSWER_A_HOOK = """\
import sys
from mesh.hooks.__main__ import main
main()
print(*sys.modules, file=sys.stderr)
"""


def imported_by_a_prompt(stage, checkout):
    """Start a session and prompt it, each in a new process, and name the extensions they load."""
    client = Client(stage, checkout)
    environ = client.environ | {"MESH_CLIENT": str(client.process.pid)}
    names = set()
    for event in ("SessionStart", "UserPromptSubmit"):
        payload = {"hook_event_name": event, "session_id": client.session, "cwd": str(checkout)}
        stdin = json.dumps(payload | {"prompt": QUESTION})
        result = stage.run([sys.executable, "-c", ANSWER_A_HOOK], checkout, environ, stdin)
        assert "mesh.hooks.dispatch" in result.stderr
        names.update(re.findall(r"mesh\.extensions\.(\w+)", result.stderr))
    return names - {"common"}


def pin_rules(stage, checkout):
    rules = write(checkout / "RULES.md", "---\ndeny:\n  commands: [npm publish]\n---\nNo releases.")
    assert stage.mesh("layers", "pin", str(rules), cwd=checkout).exit_code == 0


def add_package(stage, checkout):
    assert stage.mesh("gate", "init", cwd=checkout).exit_code == 0
    assert stage.mesh("gate", cwd=checkout).exit_code == 0


def propose_memory(stage, checkout):
    assert stage.mesh("memory", "propose", "Always squash merges.", cwd=checkout).exit_code == 0


def write_note(stage, checkout):
    write(stage.memory(checkout) / "pool.md", ANSWER)


def test_a_plain_project_loads_none_even_beside_one_that_uses_them(stage):
    plain, busy = stage.project("plain"), stage.project("busy")
    for use in (pin_rules, add_package, propose_memory, write_note):
        use(stage, busy)

    assert imported_by_a_prompt(stage, busy) == {"gate", "layers", "memory", "tiers"}
    assert imported_by_a_prompt(stage, plain) == set()


@pytest.mark.parametrize(
    ("use", "extension"), [(pin_rules, "layers"), (add_package, "gate"), (write_note, "tiers")]
)
def test_using_one_loads_no_other(stage, use, extension):
    shop = stage.project("shop")
    use(stage, shop)

    assert imported_by_a_prompt(stage, shop) == {extension}


def test_a_checkpoint_loads_none_and_keeps_their_state(stage):
    plain, busy = stage.project("plain"), stage.project("busy")
    pin_rules(stage, busy)
    workspace = Workspace(stage.home)
    grants = dict(layers_in(workspace).grants)

    save_checkpoint(stage.home.checkpoint, workspace.journal, workspace.state)

    assert stage.home.checkpoint.exists()
    assert imported_by_a_prompt(stage, plain) == set()
    assert layers_in(Workspace(stage.home)).grants == grants != {}


def test_a_removed_policy_stops_denying_without_a_sidecar(stage):
    shop = stage.project("shop")
    policy = write(
        stage.root / "policy.md", "---\nlayer: 1\ndeny:\n  commands: [npm publish]\n---\n"
    )
    configure(stage, f'layers.policy = "{policy}"')
    assert imported_by_a_prompt(stage, shop) == {"layers"}
    assert "pins" in deny_file.read(stage.home)

    policy.unlink()
    imported_by_a_prompt(stage, shop)

    assert deny_file.read(stage.home) == {}
    assert imported_by_a_prompt(stage, shop) == set()


def test_a_removed_package_stops_denying_without_a_sidecar(stage):
    shop = stage.project("shop", {"mica.yaml": "layers: [\n"})
    assert imported_by_a_prompt(stage, shop) == {"gate"}
    assert "gates" in deny_file.read(stage.home)

    (shop / "mica.yaml").unlink()
    imported_by_a_prompt(stage, shop)

    assert deny_file.read(stage.home) == {}
