import pytest

from recall.rerank import is_english
from tests.recall.conftest import injected, names

QUERY = "why is the postgres pool capped?"


def prefers(word):
    """Return a judge that likes the notes with ``word`` in them."""
    return lambda notes: [10.0 if word in " ".join(texts) else -10.0 for texts in notes]


@pytest.fixture
def pools(notes):
    notes.write("shop/first.md", "The Postgres pool is capped. Postgres pool capped.")
    notes.write("shop/korean.md", "Postgres pool 크기는 스무 개로 제한되어 있다.")
    notes.write("shop/last.md", "We limit the pool because memory is short.")
    assert names(notes.search(QUERY)) == ["first.md", "korean.md", "last.md"]
    return notes


def test_english_notes_change_places_and_the_others_keep_theirs(pools):
    hits = pools.search(QUERY, judge=prefers("because"))

    assert names(hits) == ["last.md", "korean.md", "first.md"]
    assert [hit.score for hit in hits] == [hit.score for hit in pools.search(QUERY)]
    assert hits[0].why["rerank"] == -hits[2].why["rerank"] > 0


def test_a_note_from_beyond_k_can_win_but_a_prompt_would_get_the_same(pools):
    assert names(pools.search(QUERY, k=1, judge=prefers("because"))) == ["last.md"]
    reranked = pools.search(QUERY, judge=prefers("because"))
    assert sorted(injected(reranked)) == sorted(injected(pools.search(QUERY))) != []


@pytest.mark.parametrize("logits", [[], [-10.0]])
def test_notes_that_there_was_no_time_for_stay_behind(pools, logits):
    assert names(pools.search(QUERY, judge=lambda _: logits)) == names(pools.search(QUERY))


def test_an_outdated_note_stays_behind_however_well_it_reads(notes):
    notes.write("shop/old.md", "The Postgres pool is capped because memory is short.")
    notes.write("shop/new.md", "---\nsupersedes: old.md\n---\nWe moved to SQLite.")

    assert names(notes.search(QUERY, judge=prefers("because"))) == ["new.md", "old.md"]


@pytest.mark.parametrize(
    "text",
    [
        "warum ist der Pool so klein?",
        "¿por qué no funciona la base de datos?",
        "pourquoi on a un pool si petit ?",
        "what 连接池的上限是多少",
        "",
    ],
)
def test_other_languages_are_not_taken_for_english(text):
    assert not is_english(text)
