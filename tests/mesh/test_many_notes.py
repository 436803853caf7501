"""Notes that arrive in bulk are only skimmed at first, and none is shown without its verdicts."""

import pytest

from mesh.demo.stage import wait_for, write
from mesh.workspace import Workspace
from scanner.notes.catalog import MOST_READ_IN_FULL, Mark
from tests.stories import FAILING, PYTEST, is_journalled

CLAIM = f"The coupon export is finished. 1 test passes: `{PYTEST}`\n"


def write_many_notes(memory):
    for number in range(MOST_READ_IN_FULL):
        write(memory / f"topic_{number}.md", f"Topic {number} is about deployments.\n")
    return write(memory / "coupon_export.md", CLAIM)


@pytest.fixture
def shop(stage):
    project = stage.project("shop", {"test_it.py": FAILING})
    stage.mesh("trust", cwd=project)
    return project


@pytest.fixture
def skimmed(stage, shop):
    note = write_many_notes(stage.memory(shop))
    stage.mesh("status")
    assert Workspace(stage.home).catalog.is_skimmed(str(note))
    return note


def test_a_skimmed_note_is_recalled_with_its_verdict(stage, shop, skimmed):
    briefing = stage.start(shop).hear("coupon_export.md", "how does the coupon export work?")

    assert "verdict: " in briefing


@pytest.mark.parametrize("by_name", [False, True])
def test_commands_find_the_claims_of_a_skimmed_note(stage, shop, skimmed, by_name):
    targets = [str(skimmed)] if by_name else []

    (claim,) = stage.mesh("verify", *targets, "--json", cwd=shop).json["claims"]

    assert claim["verdict"] == "refuted"


def test_a_skimmed_note_that_is_gone_has_no_claims(stage, skimmed):
    skimmed.unlink()

    assert Workspace(stage.home).note_in_full(str(skimmed)) is None


def test_an_idle_sidecar_reads_the_rest_and_has_it_checked(stage, shop, skimmed):
    stage.start(shop)

    wait_for(lambda: is_journalled(stage, '"refuted"'), "the spot check")
    wait_for(lambda: not Workspace(stage.home).catalog.marked(Mark.SKIMMED), "the other notes")
