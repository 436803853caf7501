from datetime import UTC, datetime

import pytest

from scanner.journal.log import Journal
from scanner.journal.state import State

NOW = datetime(2027, 1, 1, tzinfo=UTC)
JUNK = {"zeros": b"\0" * 4096, "deep": b"[" * 100_000, "binary": b"\xff\xfe", "no record": b"[]"}


def test_a_torn_line_costs_no_other_record(tmp_path):
    journal = Journal(tmp_path, "host")
    journal.append([{"kind": "first"}], NOW)
    with (tmp_path / "host.jsonl").open("ab") as file:
        file.write(b'{"v": 1, "kind": "to')
    assert [record["kind"] for record in journal.read_new()] == ["first"]

    journal.append([{"kind": "second"}], NOW)

    assert [record["kind"] for record in journal.read_new()] == ["second"]
    assert [problem.line for problem in journal.problems] == [2]


def test_records_of_a_renamed_machine_and_of_unknown_kinds_are_kept(tmp_path):
    Journal(tmp_path, "old name").append([{"kind": "future", "n": 1}], NOW)
    journal, state = Journal(tmp_path, "new"), State()
    journal.append([{"kind": "future", "n": 2}], NOW)

    for record in journal.read_new():
        state.apply(record)

    assert [(r["n"], r["host"]) for r in state.records("future")] == [(1, "old name"), (2, "new")]
    assert set(state.records("future")[0]) == {"v", "id", "at", "host", "kind", "n"}


@pytest.mark.parametrize("junk", JUNK.values(), ids=JUNK)
def test_a_line_of_junk_is_a_problem_and_costs_no_record(tmp_path, junk):
    (tmp_path / "host.jsonl").write_bytes(junk)
    journal = Journal(tmp_path, "host")

    journal.append([{"kind": "after"}], NOW)

    assert [record["kind"] for record in journal.read_new()] == ["after"]
    assert [problem.line for problem in journal.problems] == [1]


def test_what_is_not_a_file_hides_no_record(tmp_path):
    journal = Journal(tmp_path, "host")
    journal.append([{"kind": "kept"}], NOW)

    (tmp_path / ".#host.jsonl").symlink_to("an editor's lock")
    (tmp_path / "old.jsonl").mkdir()

    assert [record["kind"] for record in journal.read_new()] == ["kept"]
