"""A long journal and a large checkout change no answer."""

import json
import os
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.demo.stage import write
from mesh.workspace import Workspace
from scanner.journal import records
from scanner.journal.packed import Packed
from tests.stories import PASSING, PYTEST, ask, contract, opening, record
from verify.files import tree

KEYS = st.sampled_from([str(number) for number in range(0, 3000, 7)])


@given(st.lists(st.tuples(st.sampled_from(["set", "append", "delete", "pack"]), KEYS)))
def test_a_packed_mapping_is_a_mapping(actions):
    packed, plain = Packed(), {}
    for number, (action, key) in enumerate(actions):
        for mapping in (packed, plain):
            if action == "set":
                mapping[key] = [number]
            elif action == "append":
                mapping.setdefault(key, []).append(number)
            elif action == "delete":
                mapping.pop(key, None)
        if action == "pack":
            packed = pickle.loads(pickle.dumps(packed))

    assert dict(packed) == plain


@pytest.fixture
def checkpoint(stage, web, api):
    """Of a mesh with one open contract, eighty closed ones and many past sessions."""
    write(web.memory / "open.md", opening("cnt_open", after="cnt_0"))
    for number in range(80):
        write(web.memory / f"ask_{number}.md", opening(f"cnt_{number}"))
        write(api.memory / f"done_{number}.md", record(f"cnt_{number}", status="consumed"))
    stage.close()
    stage.mesh("status")
    Workspace(stage.home).record(*(records.ContextBegan(str(n)) for n in range(2000)))
    stage.mesh("status")
    return stage.home.checkpoint


def reports(stage):
    commands = (["status"], ["graph"], ["log"], ["contract", "list", "--all"])
    return [stage.mesh(*command, "--json").json for command in commands]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9] + b"x" * 9])
def test_the_checkpoint_changes_no_answer_and_may_be_garbled(stage, checkpoint, damage):
    before = reports(stage)

    checkpoint.write_bytes(damage(checkpoint.read_bytes()))

    assert reports(stage) == before
    assert len(before[3]["contracts"]) == 81
    assert before[1]["edges"][0]["waits_for"] == []
    assert sum(event["kind"] == "done" for event in before[2]["events"]) == 80


def test_old_closed_contracts_are_not_folded_until_one_is_needed(stage, checkpoint):
    workspace = Workspace(stage.home)
    assert workspace.journal.unsaved_lines == 0
    assert len(workspace.state.current_contracts()) < 60

    assert stage.mesh("contract", "reopen", "cnt_0").exit_code == 0

    assert contract(stage, "cnt_open")["blocked_by"] == ["cnt_0"]
    assert len(stage.mesh("contract", "list", "--json").json["contracts"]) == 2


def test_a_journal_that_was_edited_outdates_the_checkpoint(stage, checkpoint):
    (journal,) = stage.home.journal.iterdir()
    journal.write_bytes(journal.read_bytes().replace(b"coupons", b"refunds"))

    assert contract(stage, "cnt_open")["deliverable"] == "refunds"


def test_removed_worktrees_leave_the_status_and_add_no_records(stage, web, api):
    for number in range(12):
        worktree = stage.worktree(api.checkout, f"job{number}")
        stage.mesh("join", cwd=worktree)
        stage.git(api.checkout, "worktree", "remove", str(worktree))

    ask(web, "api", "--check", PYTEST)

    (journal,) = stage.home.journal.iterdir()
    kinds = [json.loads(line)["kind"] for line in journal.read_text().splitlines()]
    assert kinds.count("start") == 1
    assert len(stage.mesh("status", "--json").json["dialogs"]) == 2 + 10


def test_a_large_repository_is_named_by_content_whatever_git_has_staged(stage, monkeypatch):
    monkeypatch.setattr(tree, "MANY_FILES", 1)
    project = stage.project("api", {"a.py": "1\n", "b.py": "2\n"})

    def name():
        return tree.tree_id(project, stage.root / "cache", os.environ)

    start = name()
    write(project / "a.py", "3\n")
    edited = name()
    stage.git(project, "commit", "-qam", "Edit")
    assert name() == edited != start

    stage.git(project, "update-index", "--assume-unchanged", "a.py")
    write(project / "a.py", "1\n")
    assert name() == start
    (project / "b.py").unlink()
    assert name() not in (start, edited)


def test_an_honest_run_counts_beside_a_huge_file_until_that_changes(api):
    api.write("test_it.py", PASSING)
    with (api.checkout / "dump.bin").open("wb") as file:
        file.truncate(20 << 30)
    api.bash(PYTEST)
    assert api.stop("All tests pass.") == ""

    with (api.checkout / "dump.bin").open("r+b") as file:
        file.write(b"x")

    assert "no passing run" in api.stop("All tests pass.")
    (api.checkout / "dump.bin").unlink()


def test_the_stop_gate_waits_for_a_slow_git(stage):
    write(
        stage.root / "bin/git", f'#!/bin/sh\nsleep 2\nPATH="{os.environ["PATH"]}" exec git "$@"\n'
    )
    (stage.root / "bin/git").chmod(0o755)
    slow = f"{stage.root / 'bin'}{os.pathsep}{stage.environ['PATH']}"
    api = stage.start(stage.project("api"), PATH=slow)

    assert "no passing run" in api.stop("All tests pass.")
