"""Snapshots share what hasn't changed, and go once no contract needs them."""

import os
from datetime import timedelta

from mesh.demo.stage import write
from mesh.workspace import Workspace, now
from mesh.workspace.snapshots import sweep_snapshots
from tests.stories import PYTEST, ask, trust

SIZE = 1 << 20


def megabytes(stage):
    return sum(file.stat().st_size for file in stage.home.snapshots.rglob("*/*/*")) // SIZE


def test_an_untracked_file_is_kept_once_and_only_while_it_is_needed(stage, web, api):
    trust(web, api)
    write(api.checkout / "test_it.py", "import cart\ndef test_it():\n    assert cart.TAX\n")
    write(api.checkout / "cart.py", "TAX = 0\n")
    (api.checkout / "sample.bin").write_bytes(os.urandom(SIZE))
    first, second = ask(web, "api", "--check", PYTEST), ask(web, "api", "--check", PYTEST)
    (api.checkout / "attempt.bin").write_bytes(os.urandom(SIZE))
    for contract in (first, second):
        assert api.mesh("contract", "done", contract).exit_code == 3
    assert megabytes(stage) == 2

    (api.checkout / "attempt.bin").unlink()
    web.mesh("contract", "cancel", second)
    sweep_snapshots(Workspace(stage.home), now() + timedelta(days=2))
    assert megabytes(stage) == 1

    write(api.checkout / "cart.py", "TAX = 19\n")
    assert api.mesh("contract", "done", first, "--json").json["contract"]["proof"] == "strong"
    sweep_snapshots(Workspace(stage.home), now() + timedelta(days=40))
    assert megabytes(stage) == 0
