"""The watcher alone must notice each of these: no prompt or command looks for it."""

import os
import shutil

from mesh.demo.stage import wait_for, write
from mesh.sidecar.watch_files import POLLING
from tests.stories import bell, contract, is_journalled, opening


def arrives(client, contract_id, name="request.md"):
    write(client.memory / name, opening(contract_id))
    wait_for(lambda: is_journalled(client.stage, contract_id), f"{contract_id} to be noticed")


def test_with_inotify_exhausted_it_polls_and_doctor_says_so(stage, machine):
    machine.set("inotify")
    web, api = (stage.start(stage.project(name)) for name in ("web", "api"))

    arrives(web, "cnt_new")
    arrives(web, "cnt_edited")

    wait_for(bell(api).exists, "the bell")
    assert "inotify failed" in stage.mesh("doctor").stdout


def test_it_polls_too_when_inotify_runs_out_at_a_new_subfolder(stage, machine, web):
    arrives(web, "cnt_before")
    machine.set("inotify")

    arrives(web, "cnt_new", "deep/request.md")

    wait_for((stage.home.run / POLLING).exists, "polling")
    arrives(web, "cnt_edited", "deep/request.md")


def test_a_memory_folder_that_is_deleted_and_made_again_is_watched_again(web, api):
    for number in range(3):
        arrives(web, f"cnt_new{number}", "deep/er/request.md")
        arrives(web, f"cnt_edited{number}", "deep/er/request.md")
        shutil.rmtree(web.memory if number else web.memory.parent)


def test_link_loops_and_a_fifo_stop_nothing(stage, web, api):
    arrives(web, "cnt_before")

    (web.memory / "loop").symlink_to(web.memory)
    (web.memory / "root").symlink_to("/")
    (web.memory / "self.md").symlink_to("self.md")
    os.mkfifo(web.memory / "x.md")

    arrives(web, "cnt_after", "another.md")
    assert "x.md" in web.hear("not a regular file")


def test_a_note_caught_half_written_is_taken_whole_once_it_is(stage, web, api):
    whole = opening(check="python -m pytest -q", deliverable="쿠폰").encode()
    web.memory.mkdir(parents=True, exist_ok=True)

    with open(web.memory / "request.md", "wb", buffering=0) as file:
        for end in (whole.index("쿠".encode()) + 1, whole.index(b"check"), len(whole)):
            assert api.prompt() == ""
            file.write(whole[file.tell() : end])

    wait_for(lambda: is_journalled(stage, "cnt_1"), "the contract")
    assert contract(stage, "cnt_1")["check"] == "python -m pytest -q"
    assert stage.mesh("contract", "list", "--json").json["problems"] == []


def test_notes_behind_links_are_watched(stage, web, api):
    """No event tells of these. A prompt only has the watcher look sooner than it would."""
    arrives(web, "cnt_before")
    note = write(stage.root / "note.md", opening("cnt_linked"))
    (web.memory / "linked.md").symlink_to(note)
    api.hear("cnt_linked")
    write(note, opening("cnt_edited"))
    api.hear("cnt_edited")

    (web.memory / "more").symlink_to(write(stage.root / "more/a.md", opening("cnt_far")).parent)
    api.hear("cnt_far")
    for contract_id, name in (("cnt_changed", "a.md"), ("cnt_added", "b.md")):
        write(stage.root / "more" / name, opening(contract_id))
        api.hear(contract_id)
