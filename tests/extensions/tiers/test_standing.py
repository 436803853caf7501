from datetime import UTC, datetime, timedelta

import pytest

from mesh.extensions.tiers.standing import Outcome, standing_of
from mesh.extensions.tiers.start import start_of
from recall.hits import HIDDEN
from scanner.notes.note import Note
from tests.recall.conftest import names

NOW = datetime(2027, 1, 8, 12, tzinfo=UTC)


def start(days_old=0, **fields):
    modified = (NOW - timedelta(days=days_old)).timestamp()
    return start_of(Note("/m/note.md", "/m", modified=modified, fields=fields))


def standing(uses=0, outcomes=(), **fields):
    history = [Outcome(impact, by_then, NOW) for impact, by_then in outcomes]
    return standing_of(start(**fields), uses, NOW if uses else None, history, NOW)


def tier(*history, **fields):
    return str(standing(*history, **fields).tier)


def test_use_carries_a_note_through_the_tiers():
    assert [tier(uses) for uses in (0, 1, 4, 5, 19, 20, 10**9)] == [
        *("working", "episodic", "episodic", "semantic", "semantic", "procedural", "procedural")
    ]


def test_frontmatter_gives_the_starting_values():
    found = standing(1, [(0.5, 1)], tier=" Episodic", reinforce_count="4", cumulative_impact="0.25")
    assert (str(found.tier), found.uses, found.impact) == ("semantic", 5, 0.75)


def test_a_stored_rule_moves_a_note_one_tier_and_no_further():
    assert tier(3, promote_after="1_access") == "episodic"
    assert tier(1, tier="episodic", promote_after="1_access", reinforce_count="1") == "episodic"
    assert [tier(uses, promote_after="3_access") for uses in (2, 3)] == ["working", "episodic"]


def test_a_large_stored_count_is_worth_one_step():
    assert tier(reinforce_count="100") == "episodic"


def test_a_note_can_ask_to_rise_by_age():
    ages = [tier(days_old=days, promote_after="7d") for days in (6, 7, 700)]
    assert ages == ["working", "episodic", "episodic"]
    assert tier(promote_after="7d", created_at="2026-01-01T00:00Z") == "episodic"


@pytest.mark.parametrize(
    ("impacts", "expected"),
    [([0.5], "episodic"), ([0.5, 0.5], "semantic"), ([9], "semantic"), ([-0.5] * 3, "working")],
)
def test_an_outcome_moves_a_note_one_step_at_most(impacts, expected):
    assert tier(0, [(impact, 0) for impact in impacts], tier="episodic") == expected


def test_impact_that_already_moved_a_note_does_not_move_it_again():
    assert tier(tier="episodic", cumulative_impact="3") == "semantic"
    assert tier(cumulative_impact="3", tier_last_changed_at_impact="3") == "working"


def test_old_uses_do_not_undo_a_demotion_but_new_ones_can():
    after = [tier(uses, [(-0.5, 12)]) for uses in (12, 16, 17, 31, 32)]
    assert after == ["episodic", "episodic", "semantic", "semantic", "procedural"]
    assert tier(tier="episodic", reinforce_count="9", cumulative_impact="-1") == "working"


def test_only_unused_working_notes_decay_and_at_their_own_rate():
    boosts = [standing(days_old=days).boost for days in (29, 30, 60, 36500)]
    assert boosts == pytest.approx([0, -0.015, -0.0225, -0.03])
    assert standing(days_old=90, decay_rate="0").boost == 0
    assert standing(days_old=90, tier="semantic").boost == 0.02
    assert standing(1, days_old=90, promote_after="9_access").boost == 0


def test_forget_at_keeps_its_zone():
    assert standing(forget_at="2027-01-08T20:00+09:00").boost == HIDDEN
    assert not standing(forget_at="2027-01-08T08:00-05:00").forgotten
    assert not standing(forget_at="null").forgotten


@pytest.mark.parametrize(
    "fields",
    [
        {"tier": "gold"},
        {"tier": ["working"]},
        {"forget_at": "soon"},
        {"decay_rate": "2"},
        {"cumulative_impact": "nan"},
        {"promote_after": "often"},
    ],
)
def test_an_unreadable_value_is_a_problem_and_changes_nothing(fields):
    (problem,) = start(**fields).problems
    assert next(iter(fields)) in problem.message
    assert standing(**fields) == standing()


def test_hidden_notes_make_room_however_many_there_are(notes):
    hidden = {str(notes.write(f"shop/{n}.md", f"Postgres pool {n}")): HIDDEN for n in range(9)}
    notes.write("shop/kept.md", "Postgres is version 16.")
    assert names(notes.search("postgres pool", k=1, boosts=hidden)) == ["kept.md"]
