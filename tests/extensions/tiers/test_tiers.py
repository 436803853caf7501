from pathlib import Path

from mesh.demo.stage import write
from tests.stories import FAILING, PASSING, PYTEST, ask, trust, work

POOL = "The Postgres connection pool is capped at twenty."
QUESTION = "what is the Postgres connection pool capped at?"


def standing(client, name):
    notes = client.mesh("tiers", "--json").json["notes"]
    (note,) = (note for note in notes if Path(note["file"]).name == name)
    return note["tier"], note["uses"], note["impact"]


def test_a_recalled_note_rises_once_and_its_file_stays_as_it_was(api):
    text = f'---\nmetadata:\n  promote_after: "1_access"\n---\n{POOL}'
    note = write(api.memory / "pool.md", text)
    assert standing(api, "pool.md") == ("working", 0, 0)

    api.hear("pool.md", QUESTION)

    assert [standing(api, "pool.md") for _ in range(2)] == [("episodic", 1, 0)] * 2
    assert "tier episodic, boost 0.01" in api.mesh("recall", QUESTION, "--explain").stdout
    assert note.read_text(encoding="utf-8") == text


def test_a_tier_settles_a_tie_and_forget_at_hides_without_deleting(api):
    write(api.memory / "a.md", "---\ntier: procedural\n---\nThe pool holds twenty.")
    write(api.memory / "b.md", "The pool holds thirty.")
    old = write(api.memory / "old.md", f"---\nforget_at: 2020-01-01\n---\n{POOL}")

    for options in ((), ("--dir", str(api.memory))):
        hits = api.mesh("recall", "pool", "--json", *options).json["hits"]
        assert [Path(hit["file"]).name for hit in hits] == ["a.md", "b.md"]
    assert "old.md" not in api.prompt(QUESTION)
    assert "1 working, 1 forgotten" in api.mesh("tiers").stdout
    assert old.exists()


def test_a_proof_credits_the_notes_recalled_for_the_work_and_a_mere_word_does_not(web, api):
    trust(web, api)
    write(api.checkout / "test_it.py", PASSING)
    write(api.memory / "pool.md", POOL)
    write(api.memory / "style.md", "Use tabs in the Makefile.")
    api.hear("style.md", "tabs in the Makefile?")
    contracts = [ask(web, "api", "--check", PYTEST), ask(web, text="Rename the column")]
    api.hear("pool.md", QUESTION)

    work(api)
    for contract in contracts:
        assert api.mesh("contract", "done", contract).exit_code == 0
    api.prompt()

    assert standing(api, "pool.md") == ("episodic", 1, 0.5)
    assert standing(api, "style.md") == ("episodic", 1, 0)


def test_a_refuted_claim_demotes_its_note_once(stage, api):
    write(api.checkout / "test_it.py", FAILING)
    write(api.memory / "done.md", f"---\ntier: semantic\n---\n1 test passed: `{PYTEST}`\n")

    assert stage.mesh("verify", cwd=api.checkout).exit_code == 1

    assert [standing(api, "done.md") for _ in range(2)] == [("episodic", 0, -0.5)] * 2
