import unicodedata

import pytest

from recall.chunks import CHUNK_CHARS, chunks_of
from recall.hits import Scope
from recall.triviality import is_trivial
from tests.recall.conftest import HANDOFFS, TALK, injected, names

POOL = "The Postgres connection pool is capped at twenty."


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The importer retries failed uploads.", "retrying an upload"),
        ("Call resetKeyCache between tests.", "key cache"),
        ("MAX_POOL_SIZE is twenty.", "maxPoolSize"),
        ("배포는 금요일에 하지 않는다.", "배포"),
        ("결제 모듈은 따로 둔다.", "결제가"),
        (unicodedata.normalize("NFD", "배포는 금요일에"), "배포를"),
        ("数据库连接池的上限是二十。", "连接"),
        ("デプロイは金曜日を避ける。", "デプロイの手順"),
        ("# 2026-03-08\nWe met.", "8 March"),
        ("# March 8, 2026\nWe met.", "2026년 3월 8일"),
    ],
)
def test_a_word_is_found_in_its_other_forms(notes, text, query):
    notes.write("shop/wanted.md", text)
    assert names(notes.search(query)) == ["wanted.md"]


def test_one_stray_word_is_a_hit_but_is_not_injected(notes):
    notes.write("shop/pool.md", POOL)
    assert injected(notes.search("what is the postgres pool capped at?")) == ["pool.md"]
    stray = notes.search("recommend a hotel in Lisbon with a rooftop pool")
    assert (names(stray), injected(stray)) == (["pool.md"], [])


@pytest.mark.parametrize("talk", TALK)
def test_talk_about_the_conversation_has_hits_but_gets_no_note(notes, talk):
    for name, text in HANDOFFS.items():
        notes.write(f"shop/{name}", text)

    hits = notes.search(talk)

    assert hits
    assert injected(hits) == []
    assert injected(notes.search("what did you change in the importer?")) == ["import.md"]


def test_a_search_for_a_prompt_has_the_same_hits_or_if_all_are_quiet_none(notes):
    notes.write("shop/pool.md", POOL)

    assert notes.search(POOL, for_prompt=True) == notes.search(POOL) != []
    assert notes.search("a hotel in Lisbon with a rooftop pool", for_prompt=True) == []


def test_scope_holds_however_many_better_notes_are_outside(notes):
    for number in range(80):
        notes.write(f"other/{number}.md", f"pool pool pool {number}")
    own, sent = notes.write("shop/pool.md", POOL), notes.write("other/sent.md", "A pool party.")
    shop = frozenset({str(own.parent)})
    assert names(notes.search("pool", Scope(shop))) == ["pool.md"]
    swapped = Scope(shop, frozenset({str(sent)}), frozenset({str(own)}))
    assert names(notes.search("pool", swapped)) == ["sent.md"]
    assert notes.search("pool", Scope(frozenset())) == []


def test_memory_md_and_deleted_notes_are_never_hits(notes):
    notes.write("shop/MEMORY.md", POOL)
    pool = notes.write("shop/pool.md", POOL)
    assert names(notes.search(POOL)) == ["pool.md"]
    pool.unlink()
    assert notes.search(POOL) == []


@pytest.mark.parametrize(
    ("old", "new"), [("a: b", "supersedes: [[old]]"), ("superseded_by: new.md", "a: b")]
)
def test_a_successor_takes_the_place_of_its_note(notes, old, new):
    notes.write("shop/old.md", f"---\n{old}\n---\n{POOL}")
    notes.write("shop/new.md", f"---\n{new}\n---\nWe moved to SQLite.")
    hits = notes.search(POOL)
    assert (names(hits), injected(hits)) == (["new.md", "old.md"], ["new.md"])


def test_an_archived_note_stays_quiet_and_another_project_silences_nothing(notes):
    notes.write("shop/old.md", "---\nlifecycle: archived\n---\nPostgres connection pool: ten.")
    notes.write("shop/pool.md", POOL)
    notes.write("other/new.md", "---\nsupersedes: pool.md\n---\nUnrelated.")
    assert injected(notes.search(POOL)) == ["pool.md"]


@pytest.mark.parametrize("aside", ["", " Staging and production differ."])
def test_a_newer_note_of_one_template_does_not_replace_the_one_asked_about(notes, aside):
    template = (
        "The {} database of the orders service listens on port {}. Connect through the bastion "
        "host with the read-only account, and never run migrations by hand. Backups are taken "
        "every night, kept for thirty days, and restored once a month as a drill. Slow queries "
        "appear on the team dashboard. Ask whoever is on call before changing pool sizes."
    )
    notes.write("shop/a.md", template.format("staging", 5433) + aside, modified=1000)
    notes.write("shop/b.md", template.format("production", 6432) + aside)

    assert injected(notes.search("which port does the staging database listen on?"))[0] == "a.md"
    assert names(notes.search("which port does the orders database listen on?")) == ["b.md"]


def test_of_two_copies_the_newer_appears(notes):
    notes.write("shop/a.md", POOL, modified=1000)
    notes.write("shop/b.md", POOL + "\n", modified=2000)
    assert names(notes.search(POOL)) == ["b.md"]


def test_a_boost_reorders_and_is_explained(notes):
    notes.write("shop/pool.md", POOL)
    other = notes.write("shop/other.md", "Postgres is version 16.")
    best = notes.search("postgres pool", boosts={str(other): 1.0})[0]
    assert (best.file, best.why["boost"]) == (str(other), 1.0)


def test_secrets_stay_out_of_passages_and_the_cache(notes):
    token = "ghp_" + "a1b2c3" * 6
    notes.write("shop/ci.md", f"---\ndescription: runner {token}\n---\nThe runner uses {token}.")
    assert "[masked]" in notes.search("runner")[0].passage
    assert not any(b"a1b2c3a1" in path.read_bytes() for path in notes.store.iterdir())


def test_a_garbage_index_heals(notes):
    notes.catch_up()
    notes.index.close()
    (notes.store / "index.sqlite").write_bytes(b"garbage" * 1000)
    assert names(notes.search("makefile")) == ["style.md"]


def test_a_prompt_finds_the_newest_note_despite_a_backlog(notes):
    for number in range(450):
        notes.write(f"shop/{number}.md", f"filler {number}")
    notes.scan()
    notes.write("shop/pool.md", POOL + " padding" * 5000 + " zebra")
    notes.scan()
    assert not notes.index.hurry(1.0)
    count = lambda term: notes.index.read(lambda s: s.count(term, s.select(Scope(None))))  # noqa: E731
    assert (count("pool"), count("zebra")) == (1, 0)
    assert names(notes.search("zebra")) == ["pool.md"]


def test_chunks_follow_headings_and_carry_the_title():
    body = "# Shop\nIntro.\n## Build\n```\n# a comment\n```\n" + "Long sentence here. " * 50
    chunks = chunks_of("", "", body)
    assert {chunk.context for chunk in chunks} == {"Shop", "Shop: Build"}
    assert max(len(chunk.passage) for chunk in chunks) <= CHUNK_CHARS


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "ok",
        "Yes, go ahead!",
        "응 계속해",
        "继续吧",
        "はい、お願いします",
        "<task-notification>x",
    ],
)
def test_prompts_without_a_subject_are_trivial(prompt):
    assert is_trivial(prompt)


@pytest.mark.parametrize("prompt", ["continue the migration", "배포", "连接池", "デプロイ", "E404"])
def test_short_prompts_with_a_subject_are_not(prompt):
    assert not is_trivial(prompt)
