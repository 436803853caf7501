import os

import pytest

from tests.e2e.claude import Claude


@pytest.fixture
def claude(stage):
    binary = os.environ.get("MESH_TEST_CLAUDE")
    if not binary:
        pytest.skip("MESH_TEST_CLAUDE doesn't name a copy of the Claude Code client")
    claude = Claude(os.path.abspath(binary), stage)
    yield claude
    claude.close()
