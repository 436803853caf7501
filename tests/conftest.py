"""Every test runs in a scratch home, with none of the caller's session variables."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from mesh.agents.claude import installer
from mesh.demo.stage import Stage
from tests import preloaded, tiers
from tests.stories import configure

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CHECKOUT = Path(__file__).resolve().parent.parent

# Read before HOME moves: downloads and toolchains are shared, all other state is per test.
SHARED = {
    "HF_HOME": os.environ.get("HF_HOME", str(CHECKOUT / ".tools" / "huggingface")),
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
}
AGENTS_VARIABLES = ("CLAUDE", "ANTHROPIC", "CODEX", "OPENAI", "GEMINI", "AI_AGENT")
GIT_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Run the slow tier too.")


def pytest_configure(config):
    """Leave out the slow tier, unless tests were chosen by path, name or marker."""
    config.addinivalue_line("markers", "slow: not in the quick tier")
    config.addinivalue_line("markers", "real_processes: each `mesh` command starts a new Python")
    option = config.option
    if not (option.all or option.file_or_dir or option.keyword or option.markexpr):
        option.markexpr = "not slow"


def pytest_itemcollected(item):
    tiers.mark(item)


def enter_scratch_home(patch, home):
    for name in list(os.environ):
        if name.startswith((*AGENTS_VARIABLES, "XDG_", "ENGRAM_")) or (
            name.startswith("MESH_") and not name.startswith("MESH_TEST_")
        ):
            patch.delenv(name)
    scratch = {"HOME": home, "CLAUDE_CONFIG_DIR": home / ".claude", "MESH_HOME": home / "mesh"}
    scratch["CODEX_HOME"] = home / ".codex"
    for name, value in (scratch | SHARED | GIT_IDENTITY).items():
        patch.setenv(name, str(value))


@pytest.fixture(scope="session", autouse=True)
def scratch_home_of_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        enter_scratch_home(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    enter_scratch_home(monkeypatch, home)
    return home


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("MESH_TEST_DATA"):
        pytest.skip("MESH_TEST_DATA doesn't name the folder of outside test data")
    return Path(os.environ["MESH_TEST_DATA"]).resolve()


@pytest.fixture
def stage(tmp_path):
    """An installed mesh with lexical recall, so that only tests of the model wait for it."""
    stage = Stage(tmp_path)
    configure(stage)
    installer.install(stage.home)
    yield stage
    stage.close()
    traces = [log.read_text(encoding="utf-8") for log in stage.home.logs.glob("*.log")]
    assert [trace for trace in traces if "Traceback" in trace] == []


@pytest.fixture
def web(stage):
    return stage.start(stage.project("web"))


@pytest.fixture
def api(stage):
    return stage.start(stage.project("api", {".gitignore": "__pycache__/\n.pytest_cache/\n"}))


@pytest.fixture(autouse=True)
def preloaded_cli(request, monkeypatch):
    if not request.node.get_closest_marker("real_processes"):
        monkeypatch.setattr(Stage, "run", preloaded.run)
