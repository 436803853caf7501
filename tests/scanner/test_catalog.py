import os
import shutil

import pytest

from mesh.demo.stage import wait_for, write
from mesh.workspace.watched import Reader
from scanner.notes.catalog import Catalog, Mark
from scanner.notes.folders import Folder
from scanner.settings import Limits


@pytest.fixture
def notes(tmp_path):
    return write(tmp_path / "notes" / "a.md", "first").parent


@pytest.fixture
def catalog(tmp_path):
    return Catalog(tmp_path / "cache" / "catalog.sqlite")


def scan(catalog, folder, is_checkout=False):
    return catalog.scan([Folder(str(folder), is_checkout)], Reader(Limits()))


def names(changes):
    return sorted(note.name for note in changes.notes)


def test_a_reader_gets_only_what_changed_since_its_cursor(catalog, notes):
    write(notes / "same.md", "same")
    scan(catalog, notes)
    cursor = catalog.changes(None).cursor
    assert not scan(catalog, notes)

    write(notes / "deep" / "B.MD", "second")
    (notes / "a.md").unlink()
    scan(catalog, notes)

    changes = catalog.changes(cursor)
    assert (names(changes), changes.removed) == (["B.MD"], [str(notes / "a.md")])
    assert not changes.restarted


def test_an_edit_that_keeps_size_and_date_is_seen(catalog, notes):
    scan(catalog, notes)
    before, status = catalog.note(str(notes / "a.md")), (notes / "a.md").stat()

    write(notes / "a.md", "FIRST")
    os.utime(notes / "a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    scan(catalog, notes)

    assert catalog.note(str(notes / "a.md")).digest != before.digest


@pytest.mark.parametrize("damage", ["deleted", "garbage"])
def test_a_damaged_catalog_is_rebuilt_and_restarts_its_readers(catalog, notes, tmp_path, damage):
    scan(catalog, notes)
    cursor = catalog.cursor()
    if damage == "deleted":
        shutil.rmtree(tmp_path / "cache")
    else:
        catalog.close()
        (tmp_path / "cache" / "catalog.sqlite").write_bytes(b"garbage" * 1000)

    scan(catalog, notes)

    changes = catalog.changes(cursor)
    assert changes.restarted
    assert names(changes) == ["a.md"]


def test_links_are_followed_but_loops_and_odd_names_harm_nothing(catalog, notes, tmp_path):
    write(tmp_path / "elsewhere" / "linked.md", "x")
    (notes / "more").symlink_to(tmp_path / "elsewhere")
    (notes / "loop").symlink_to(notes)
    (notes / "up").symlink_to(tmp_path)
    (notes / "self.md").symlink_to(notes / "self.md")
    write(notes / os.fsdecode(b"caf\xe9.md"), "x")

    scan(catalog, notes)

    assert names(catalog.changes(None)) == ["a.md", os.fsdecode(b"caf\xe9.md"), "linked.md"]


def test_at_a_checkouts_root_only_handoffs_and_messages_are_notes(catalog, notes):
    for name in ("HANDOFF_v2.md", "_inbound_from_x.md", "docs/HANDOFF.md"):
        write(notes / name, "x")

    scan(catalog, notes, is_checkout=True)

    assert names(catalog.changes(None)) == ["HANDOFF_v2.md", "_inbound_from_x.md"]


def test_marked_notes_are_listed_by_path_whichever_was_read_first(catalog, notes):
    for name in ("handoff_c.md", "handoff_a.md", "handoff_b.md"):
        write(notes / name, "Done for today.")
        scan(catalog, notes)

    listed = [note.name for note in catalog.marked(Mark.HANDOFF)]

    assert listed == ["handoff_a.md", "handoff_b.md", "handoff_c.md"]


@pytest.mark.parametrize("garbage", [b'"\xff\xfeab"', b"}{}{}{", b'"fyle"'])
@pytest.mark.parametrize("read", [lambda c: c.changes(None), lambda c: c.marked(Mark.HANDOFF)])
def test_a_catalog_garbled_inside_a_row_is_rebuilt(catalog, notes, tmp_path, garbage, read):
    write(notes / "handoff.md", "Done for today.")
    scan(catalog, notes)
    cursor, file = catalog.cursor(), tmp_path / "cache" / "catalog.sqlite"
    catalog.close()
    file.write_bytes(file.read_bytes().replace(b'"file"', garbage))

    read(catalog)
    scan(catalog, notes)

    changes = catalog.changes(cursor)
    assert (changes.restarted, names(changes)) == (True, ["a.md", "handoff.md"])


def test_a_note_that_is_asked_for_is_read_again_only_after_a_change(catalog, notes):
    file, reads = str(notes / "a.md"), []

    def read(*arguments):
        reads.append(arguments)
        return Reader(Limits())(*arguments)

    def needs_no_reading():
        reads.clear()
        catalog.current(file, str(notes), read)
        return not reads

    wait_for(needs_no_reading, "the file's times to settle")
    write(notes / "a.md", "3 tests pass: `pytest`")

    assert catalog.current(file, str(notes), read).claims[0].claimed == 3
    assert catalog.current(file, str(notes.parent), read).folder == str(notes.parent)
