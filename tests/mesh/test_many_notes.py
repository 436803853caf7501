"""Notes that arrive in bulk are only skimmed at first, and none is shown without its verdicts."""

import itertools
import os
import time

import pytest

from mesh.demo.stage import wait_for, write
from mesh.workspace import Workspace
from scanner.notes.catalog import MOST_READ_IN_FULL, Mark
from tests.stories import FAILING, PYTEST, is_journalled

CLAIM = f"The coupon export is finished. 1 test passes: `{PYTEST}`\n"
FALSE_FACT = "The coupon export is finished. I added `src/coupon_export.py`.\n"


def write_now(file, text):
    """The kernel's own clock is too coarse to order the notes."""
    os.utime(write(file, text), (time.time(),) * 2)
    return file


def write_many_notes(memory):
    for number in range(MOST_READ_IN_FULL):
        write_now(memory / f"topic_{number}.md", f"Topic {number} is about deployments.\n")


def is_skimmed(stage, note):
    return str(note) in [one.file for one in Workspace(stage.home).catalog.marked(Mark.SKIMMED)]


@pytest.fixture
def shop(stage):
    project = stage.project("shop", {"test_it.py": FAILING})
    stage.mesh("trust", cwd=project)
    return project


@pytest.fixture
def skimmed(stage, shop):
    note = write_now(stage.memory(shop) / "coupon_export.md", CLAIM)
    write_many_notes(note.parent)
    stage.mesh("status")
    assert is_skimmed(stage, note)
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


def test_a_sidecar_that_is_never_idle_reads_the_rest_too(stage, shop, skimmed):
    session, numbers = stage.start(shop), itertools.count()

    def is_finished_while_busy():
        write(session.memory / "diary.md", f"Step {next(numbers)}.\n")
        return not Workspace(stage.home).catalog.marked(Mark.SKIMMED)

    wait_for(is_finished_while_busy, "the skimmed notes")


def test_the_newest_note_has_its_facts_judged_at_once(stage, shop):
    write_many_notes(stage.memory(shop))
    note = write_now(stage.memory(shop) / "coupon_export.md", FALSE_FACT)
    stage.mesh("status")

    assert not is_skimmed(stage, note)
    (seen,) = Workspace(stage.home).state.evidence.facts.values()
    assert seen.was_false


def test_a_search_shows_the_false_fact_in_a_skimmed_note(stage, shop):
    note = write_now(stage.memory(shop) / "coupon_export.md", FALSE_FACT)
    write_many_notes(note.parent)

    printed = stage.mesh("recall", "coupon export", cwd=shop).stdout
    hit = stage.mesh("recall", "coupon export", "--json", cwd=shop).json["hits"][0]

    assert is_skimmed(stage, note)
    assert "verdict: refuted" in printed
    assert [fact["verdict"] for fact in hit["facts"]] == ["refuted"]


def test_a_search_shows_a_refuted_claim(stage, shop, skimmed):
    stage.mesh("verify", str(skimmed), cwd=shop)

    printed = stage.mesh("recall", "coupon export", cwd=shop).stdout
    hit = stage.mesh("recall", "coupon export", "--json", cwd=shop).json["hits"][0]

    assert "verdict: refuted" in printed
    assert [claim["verdict"] for claim in hit["claims"]] == ["refuted"]
