import os

import pytest

from tests.e2e.claude import Claude
from tests.e2e.codex import Codex
from tests.e2e.gemini import Gemini


def real_client(kind, stage):
    variable = f"MESH_TEST_{kind.__name__.upper()}"
    if not os.environ.get(variable):
        pytest.skip(f"{variable} doesn't name a copy of the client")
    client = kind(os.path.abspath(os.environ[variable]), stage)
    yield client
    client.close()


@pytest.fixture
def claude(stage):
    yield from real_client(Claude, stage)


@pytest.fixture
def codex(stage):
    assert stage.mesh("install", "--agent", "codex").exit_code == 0
    yield from real_client(Codex, stage)


@pytest.fixture
def gemini(stage):
    assert stage.mesh("install", "--agent", "gemini", "--permissions").exit_code == 0
    yield from real_client(Gemini, stage)
