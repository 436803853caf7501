"""The steps that many tests' stories share."""

import uuid

from mesh.demo.stage import write
from mesh.runtime import processes

PASSING = "def test_it():\n    assert True\n"
FAILING = "def test_it():\n    assert 1 == 2\n"
PYTEST = "python -m pytest -q"


def configure(stage, *lines):
    write(stage.home.config, "\n".join(['recall.model = ""', *lines, ""]))


def trust(*clients):
    for client in clients:
        assert client.stage.mesh("trust", cwd=client.checkout).exit_code == 0


def ask(giver, to="api", *options, text="Orders accept a coupon", due="2h"):
    result = giver.mesh("contract", "new", "--to", to, "--due", due, *options, text, "--json")
    assert result.exit_code == 0, result
    return result.json["contract"]["id"]


def work(client):
    """Add a feature with its test, without which no check closes a contract."""
    name = f"feature_{uuid.uuid4().hex[:6]}"
    write(client.checkout / f"{name}.py", "DONE = True\n")
    write(client.checkout / f"test_{name}.py", f"import {name}\ndef test_it(): assert {name}.DONE")


def contract(stage, contract_id):
    return stage.mesh("contract", "show", contract_id, "--json").json["contract"]


def record(contract_id="cnt_1", **fields):
    """Return a note that holds one contract record."""
    lines = "".join(f"    {key}: {value}\n" for key, value in fields.items())
    return f"---\ncontracts:\n  - id: {contract_id}\n{lines}---\n"


def opening(contract_id="cnt_1", **fields):
    terms = {"giver": "web", "receiver": "api", "deadline": "2999-01-01", "deliverable": "coupons"}
    return record(contract_id, **terms | fields)


def bell(client):
    """Return the file that the client was told to watch."""
    return client.stage.root / client.opening.json["hookSpecificOutput"]["watchPaths"][0]


def sidecars(client):
    found = processes.running(client.stage.home, "sidecar")
    return [process for process in found if process.client_pid == client.process.pid]


def is_journalled(stage, words):
    """Look without running a command, which would read the notes for itself."""
    return any(words.encode() in file.read_bytes() for file in stage.home.journal.iterdir())
