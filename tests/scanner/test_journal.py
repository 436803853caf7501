import json
from datetime import UTC, datetime

import pytest

from mesh.registry import EXTENSIONS
from scanner.journal import codec, records
from scanner.journal.log import Journal
from scanner.journal.state import State
from tests.release.storing import STORED

NOW = datetime(2027, 1, 1, tzinfo=UTC)
JUNK = {"zeros": b"\0" * 4096, "deep": b"[" * 100_000, "binary": b"\xff\xfe", "no record": b"[]"}


def add(journal, session):
    journal.append([records.ContextBegan(session)], NOW)


def news(journal):
    return [record.session for record in journal.read_new()]


def test_a_torn_line_costs_no_other_record(tmp_path):
    journal = Journal(tmp_path, "host")
    add(journal, "first")
    with (tmp_path / "host.jsonl").open("ab") as file:
        file.write(b'{"v": 1, "kind": "to')
    assert news(journal) == ["first"]

    add(journal, "second")

    assert news(journal) == ["second"]
    assert [problem.line for problem in journal.problems] == [2]


def test_a_renamed_machines_records_are_read_and_a_later_releases_are_no_problem(tmp_path):
    add(Journal(tmp_path, "old name"), "old")
    future = '{"v": 1, "at": "", "kind": "future"}\n'
    (tmp_path / "new.jsonl").write_text(future)
    journal = Journal(tmp_path, "new")

    add(journal, "new")

    assert (news(journal), journal.problems) == (["old", "new"], [])
    assert (tmp_path / "new.jsonl").read_text().startswith(future)


@pytest.mark.parametrize("junk", JUNK.values(), ids=JUNK)
def test_a_line_of_junk_is_a_problem_and_costs_no_record(tmp_path, junk):
    (tmp_path / "host.jsonl").write_bytes(junk)
    journal = Journal(tmp_path, "host")

    add(journal, "after")

    assert news(journal) == ["after"]
    assert [problem.line for problem in journal.problems] == [1]


@pytest.mark.parametrize(
    ("good", "bad"),
    [("accepted", "acXepted"), ("2027-02-01", "2027-X2-01"), ('"line": 1', '"line": "1"')],
)
def test_one_bad_byte_in_a_step_is_a_problem_with_its_line(tmp_path, good, bad):
    journal = Journal(tmp_path, "host")
    values = {"status": "accepted", "deadline": "2027-02-01"}
    journal.append([records.StepTaken("s", "cnt_1", "a.md", "/", 1, "", NOW, values)], NOW)
    add(journal, "after")
    path = tmp_path / "host.jsonl"

    path.write_text(path.read_text().replace(good, bad))

    assert news(journal) == ["after"]
    assert [problem.line for problem in journal.problems] == [1]


def test_what_is_not_a_file_hides_no_record(tmp_path):
    journal = Journal(tmp_path, "host")
    add(journal, "kept")

    (tmp_path / ".#host.jsonl").symlink_to("an editor's lock")
    (tmp_path / "old.jsonl").mkdir()

    assert news(journal) == ["kept"]


def test_a_record_that_had_to_wait_is_read_once_and_written_later(tmp_path):
    journal = Journal(tmp_path, "host")
    journal.hold(records.ContextBegan("held"), NOW)
    assert news(journal) == ["held"]

    add(journal, "next")

    assert news(journal) == ["next"]
    assert news(Journal(tmp_path, "host")) == ["held", "next"]


def test_every_kind_of_record_is_folded():
    folded_elsewhere = {extension.name for extension in EXTENSIONS}
    own = {
        kind for kind in records.Record.__subclasses__() if kind.extension not in folded_elsewhere
    }
    assert set(State()._folds) == own


def test_what_the_first_release_wrote_is_written_the_same():
    files = json.loads((STORED / "v1.json").read_bytes())["files"]
    (journal,) = (text for name, text in files.items() if name.endswith(".jsonl"))

    for old in map(json.loads, journal.splitlines()):
        new = json.loads(codec.spell(codec.stamp(codec.read(old), old["host"], NOW)))
        if old["kind"] == "run":
            # A run has gained fields since.
            new["run"] = {key: new["run"][key] for key in old["run"]}
        assert new | {"id": old["id"]} == old
