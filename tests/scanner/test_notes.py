import os

import pytest

from mesh.workspace.watched import Reader
from scanner.settings import Limits
from tests.stories import opening, record

TERMS = {"giver": "web", "receiver": "api", "deadline": "2999-01-01", "deliverable": "coupons"}


@pytest.fixture
def read(tmp_path):
    def read(content, name="note.md", **limits):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Reader(Limits(**limits))(str(tmp_path / name), str(tmp_path))

    return read


def values(note):
    assert note.problems == ()
    return {entry.id: entry.values for entry in note.entries}


@pytest.mark.parametrize(
    "header",
    [
        "contract: {id: c1, giver: web, receiver: api, deadline: 2999-01-01, deliverable: coupons}",
        "contracts:\n- id: c1\n  giver: web\n  receiver: api\n  due: 2999-01-01\n"
        "  deliverable: coupons",
        "metadata:\n  contracts:\n    - {id: c1, from: web, to: api, due: 2999-01-01,\n"
        "       deliverable: coupons}",
        "metadata: {contract_id: c1, from: web, to: api, due: 2999-01-01, deliverable: coupons}",
        "contract_id: c1\nfrom: web\nto: api\ndue: 2999-01-01\ndeliverable: coupons",
    ],
)
def test_every_shape_gives_the_same_entry(read, header):
    assert values(read(f"---\n{header}\n---\n")) == {"c1": TERMS}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n\n" + text,
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("giver:", "Giver :").replace("contracts", "CONTRACTS"),
        lambda text: text.replace(": ", ":\xa0"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("web", "“web”").replace("2999-01-01", "‘2999-01-01’"),
        lambda text: text.replace("coupons", "coupons  # keep it short"),
        lambda text: text.replace("contracts:", "description: fix: login\ncontracts:"),
        lambda text: text.replace("contracts:", "description: [WIP] `x`\ncontent: 1\ncontracts:"),
    ],
)
def test_a_note_as_people_save_it_reads_like_a_clean_one(read, saved):
    assert values(read(saved(opening()))) == {"cnt_1": TERMS}


@pytest.mark.parametrize(
    "text", ["merge PR #88", "#88 first", "fix: login", "`POST /x` works", "no", "0123"]
)
def test_a_deliverable_keeps_every_word(read, text):
    assert values(read(opening(deliverable=text)))["cnt_1"]["deliverable"] == text


def test_several_shapes_in_one_note_all_count(read):
    header = "contract: {id: a}\ncontracts: [{id: b}]\nmetadata: {contract_id: c}"

    assert list(values(read(f"---\n{header}\n---\n"))) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("word", "status"), [("Consumed", "consumed"), ("done", "consumed"), ("CANCELED", "cancelled")]
)
def test_a_status_is_read_in_any_case_and_usual_spelling(read, word, status):
    assert values(read(record(status=word))) == {"cnt_1": {"status": status}}


def test_close_loop_closes_only_with_consumed_by_and_no_other_status(read):
    def status(more):
        note = read(f"---\nmetadata:\n  contract_id: c\n  close_loop: true\n{more}---\n")
        return values(note)["c"].get("status")

    assert status("") is None
    assert status("  consumed_by: x.md\n") == "consumed"
    assert status("  consumed_by: x.md\n  status: outstanding\n") == "outstanding"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (opening(deadline="2026-02-30"), 6, "can't read the deadline"),
        (opening(status="maybe"), 8, "unknown status"),
        (opening(min_passed="lots"), 8, "whole number"),
        (record(giver="web", dealine="2999-01-01"), 5, "Did you mean `deadline`"),
        ("---\ncontracts:\n  - giver: web\n---\n", 3, "needs an id"),
        ("---\ncontract_id: c\nto: api\ndealine: 2999-01-01\n---\n", 4, "mean `deadline`"),
        (opening().replace("contracts", "contrats"), 2, "Did you mean `contracts`"),
        ("---\ncontractId: c\n---\n", 2, "Did you mean `contract_id`"),
        (
            opening().replace("    deadline", "check: pytest\ndeadline").replace("    del", "del"),
            7,
            "`deadline` is in no contract",
        ),
        (opening().replace("  - ", "").replace("    ", ""), 4, "`giver` is in no contract"),
        ("---\ncontract: cnt_1\nstatus: consumed\n---\n", 3, "`status` is in no contract"),
        ("# A title\n" + opening(), 3, "isn't in the frontmatter"),
        (opening().replace("---", "```"), 2, "isn't in the frontmatter"),
        (opening()[:-4] + opening(receiver="docs")[15:], 8, "also the id on line 3"),
        (opening().replace("  - ", "\t- "), 4, "not tabs"),
        ("---\n- a\n- b\n---\n", 2, "key: value"),
        ("---\nname: a\ntags: [a, b\n---\n", 3, "broken YAML"),
        ("---\nname: a\nname: b\n---\n", 3, "twice"),
        ("---\nname: half writ", 1, "no closing"),
        ("---\na: &x [1]\nb: *x\n---\n", 3, "alias"),
        ("---\na: !!python/object x\n---\n", 2, "tag"),
        ("---\na: " + "[" * 50_000 + "]" * 50_000 + "\n---\n", 2, "32 levels"),
        ("---\na: " + "x" * 300_000 + "\n---\n", 1, "limits.frontmatter_bytes"),
        ("x" * 2_100_000, None, "limits.note_bytes"),
        ("ok\n한글".encode("euc-kr"), 2, "UTF-8"),
        ("text".encode("utf-16-le"), 1, "UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_is_a_problem_with_line_and_cause(read, content, line, cause):
    (problem,) = read(content).problems

    assert problem.line == line
    assert cause in problem.message


@pytest.mark.parametrize(
    "text",
    [
        "We write them so:\n\n```yaml\ncontracts:\n  - id: cnt_1\n```\n",
        "---\ncontract: cnt_1\nstatus: in progress\n---\n",
        "---\ndeadline: 2999-01-01\nstatus: accepted\n---\n",
    ],
)
def test_a_note_that_only_speaks_of_contracts_is_no_problem(read, text):
    assert values(read(text)) == {}


def test_too_many_claims_are_refused(read):
    note = read("".join(f"- {n} tests pass.\n" for n in range(2, 20)), claims_per_note=5)

    assert note.claims == ()
    assert "claims_per_note" in note.problems[0].message


def test_a_contract_keeps_its_other_terms_when_its_deadline_is_unreadable(read):
    assert read(opening(deadline="soon")).entries[0].values["receiver"] == "api"


def test_a_fifo_is_a_problem_and_no_wait(tmp_path):
    os.mkfifo(tmp_path / "x.md")

    note = Reader(Limits())(str(tmp_path / "x.md"), str(tmp_path))

    assert "not a regular file" in note.problems[0].message


def test_no_secret_is_kept_from_a_note(read):
    token = "ghp_" + "a1" * 18
    note = read(opening(deliverable=f"use {token}") + f"All 3 tests pass with {token}.\n")

    assert note.claims
    assert token not in str(note.to_json())


def test_every_real_memory_file_is_read(test_data):
    files = list((test_data / "memory").glob("*/**/*.md"))
    notes = [Reader(Limits())(str(path), str(path.parent)) for path in files]

    assert len(notes) == 240
    assert [str(problem) for note in notes for problem in note.problems] == []
