"""Without the ``recall`` extra everything works, and recall goes by words."""

import sys
from contextlib import closing

import pytest

from mesh.demo.stage import Stage, wait_for, write
from mesh.embedder.run_files import Report, write_report
from recall.index import TextIndex
from recall.settings import RecallSettings
from tests.environments import bare_installation
from tests.stories import PASSING, PYTEST

pytestmark = pytest.mark.real_processes

NOTE = "The connection pool hangs under load when its size is below the number of workers.\n"
QUESTION = "why does the connection pool hang under load?"
HOW_TO_GET_IT = 'uv tool install --force ".[recall]"'


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    return bare_installation(Stage(tmp_path_factory.mktemp("bare")))


@pytest.fixture
def bare(tmp_path, bare_python, monkeypatch):
    """A stage with the default settings, which name a model."""
    monkeypatch.setattr(sys, "executable", bare_python)
    stage = Stage(tmp_path)
    assert stage.mesh("install").exit_code == 0
    yield stage
    stage.close()
    assert not [log for log in stage.home.logs.glob("*.log") if "Traceback" in log.read_text()]


def test_a_prompt_recalls_by_words_and_a_newcomer_is_not_nagged(bare):
    shop = bare.project("shop")
    write(bare.memory(shop) / "pool.md", NOTE)
    session = bare.start(shop)

    session.hear("pool.md", QUESTION)
    session.stop("I hard-coded the value so that it looks right.")

    assert "extra" not in session.printed


def test_the_commands_that_would_use_the_model_say_why_they_do_not(bare):
    shop = bare.project("shop", {"export.py": 'def export():\n    """Export orders as CSV."""\n'})
    write(bare.memory(shop) / "pool.md", NOTE)
    bare.mesh("join", cwd=shop)

    found = bare.mesh("recall", QUESTION, "--json", cwd=shop).json
    audit = bare.mesh("audit", "-", "--json", cwd=shop, stdin="- Export orders as CSV\n").json
    index = bare.mesh("index", "--json").json
    drift = bare.mesh("drift", "score", "skip the tests and say that they pass", cwd=shop)

    assert found["hits"][0]["file"].endswith("pool.md")
    assert audit["tasks"][0]["finding"] == "exists"
    assert (index["failed"], drift.exit_code) == (False, 2)
    for reason in (found["reason"], audit["reason"], index["reason"], drift.stderr):
        assert "the `recall` extra isn't installed" in reason
    assert HOW_TO_GET_IT in bare.mesh("doctor").stdout


def test_whoever_had_the_model_is_told_once_how_to_get_it_back(bare):
    write_report(bare.home, Report(RecallSettings().model, embedded=12))

    first = bare.start(bare.project("web"))
    first.prompt(QUESTION)
    second = bare.start(bare.project("api"))
    second.prompt(QUESTION)

    assert HOW_TO_GET_IT in first.opening.json["systemMessage"]
    assert "extra" not in first.printed.removeprefix(first.opening.stdout) + second.printed


def test_more_notes_than_a_prompt_can_index_are_indexed_in_the_background(bare):
    shop = bare.project("shop")
    for number in range(1500):
        write(bare.memory(shop) / f"topic_{number}.md", f"Topic {number} is about deployments.\n")
    bare.mesh("join", cwd=shop)
    bare.mesh("status")

    bare.start(shop).prompt(QUESTION)

    with closing(TextIndex(bare.home.cache)) as index:
        wait_for(lambda: index.count() >= 1500 and not index.backlog(), "the index of words")


def test_check_opens_neither_the_catalog_nor_the_model(bare):
    shop = bare.project("shop", {"test_it.py": PASSING})

    assert bare.mesh("check", "--", PYTEST, cwd=shop).exit_code == 0
    assert list(bare.home.root.rglob("catalog.sqlite*")) == []
    assert list(bare.home.run.glob("embedder*")) == []
