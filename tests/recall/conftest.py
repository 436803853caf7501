import os
from functools import partial

import pytest

from recall.hits import Scope
from recall.index import TextIndex
from recall.search import search
from scanner.notes.catalog import Catalog
from scanner.notes.folders import Folder
from scanner.notes.note import read_note
from scanner.settings import Limits

TALK = ("anything new?", "what's the status?", "what did you change?")
HANDOFFS = {
    "import.md": "# What changed\nI changed the importer: it now skips empty rows.",
    "status.md": "# Status\nCurrent status: in progress. Status of the review: open.",
    "news.md": "# What's new\nAnything new goes here. New this week: the new login page.",
}


class Notes:
    """Watched folders under ``root``, with their catalog and text index in ``store``."""

    def __init__(self, root, store):
        self.root, self.store = root.resolve(), store
        self.index = TextIndex(store)

    def write(self, name, text, modified=None):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if modified:
            os.utime(path, (modified, modified))
        return path

    def scan(self):
        catalog = Catalog(self.store / "catalog.sqlite")
        read = partial(read_note, limits=Limits(), read_claims=lambda *_: ([], []))
        catalog.scan([Folder(str(path)) for path in self.root.iterdir()], read)
        catalog.close()

    def catch_up(self):
        self.scan()
        while self.index.advance():
            pass

    def search(self, query, scope=None, k=5, **options):
        self.catch_up()
        scope = scope or Scope(None)
        return self.index.read(lambda now: search(now, query, scope, k, room=3, **options))


def names(hits):
    return [os.path.basename(hit.file) for hit in hits]


def injected(hits):
    return names(hit for hit in hits if hit.inject)


@pytest.fixture
def notes(tmp_path):
    notes = Notes(tmp_path / "notes", tmp_path / "cache")
    notes.write("shop/style.md", "Use tabs in the Makefile and spaces everywhere else.")
    notes.write("shop/deploy.md", "Releases go out on Tuesdays after the smoke test.")
    yield notes
    notes.index.close()
