"""One process's view of the mesh: settings, catalog, journal and the state folded from it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from mesh.runtime.home import Home
from mesh.settings import config
from mesh.settings.guards import guards_in
from mesh.settings.sections import Settings
from mesh.workspace import watched
from mesh.workspace.sealed import sealed_tests_of
from scanner.dialogs.directory import Dialog
from scanner.errors import Busy
from scanner.files import locked
from scanner.journal.checkpoint import load_checkpoint, save_checkpoint
from scanner.journal.log import Journal
from scanner.journal.records import GuardWeakened, Record
from scanner.journal.state import State
from scanner.notes.catalog import Catalog, Mark
from scanner.notes.folders import Folder
from scanner.notes.note import Note

_LINES_BETWEEN_CHECKPOINTS = 500


def now() -> datetime:
    return datetime.now().astimezone()


class Workspace:
    """``patience`` is how long to wait for a lock: long for a command, short for a hook."""

    def __init__(self, home: Home, patience: float = 30.0) -> None:
        self.home = home.create()
        self.patience = patience
        self.catalog = Catalog(home.catalog, patience)
        self._sources: dict[Path, tuple[object, config.Source]] = {}
        self._settings: dict[str | None, tuple[object, Settings]] = {}
        self.adopted: dict[str, dict[str, object]] = {}
        """By project: the settings of a commit, which this process takes in place of its own."""
        self._holds_lock = False
        self._start_over()
        self.refresh()
        self.checkpoint()

    def checkpoint(self) -> None:
        """Save the state if many lines were read, to spare later processes that reading."""
        if self.journal.unsaved_lines > _LINES_BETWEEN_CHECKPOINTS:
            save_checkpoint(self.home.checkpoint, self.journal, self.state)

    def refresh(self) -> None:
        """Fold in what has been appended to the journal since the last call."""
        if self.journal.was_cut():
            self._start_over()
        for record in self.journal.read_new():
            self.state.apply(record)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the journal's lock with state up to date, to decide and record in one step."""
        if self._holds_lock:
            yield
            return
        with locked(self.home.create().run / "journal.lock", self.patience):
            self._holds_lock = True
            try:
                self.refresh()
                yield
            finally:
                self._holds_lock = False

    def record(self, *records: Record) -> None:
        if records:
            with self.lock():
                self.journal.append(records, now())
                self.refresh()

    def record_or_hold(self, *records: Record) -> None:
        """Record what is better lost with this process than repeated while the disk is full."""
        try:
            self.record(*records)
        except (OSError, Busy):
            for record in records:
                self.journal.hold(record, now())
            self.refresh()

    def announce(self) -> None:
        """Tell every sidecar that the journal has news."""
        from mesh.runtime import sockets

        for socket in self.home.run.glob("sidecar-*.sock"):
            sockets.poke(socket)

    @property
    def settings(self) -> Settings:
        return self.settings_for(None)

    def settings_for(self, dialog: Dialog | None) -> Settings:
        return self.settings_of(dialog.project if dialog else None)

    def settings_of(self, project: str | None) -> Settings:
        """Return the user's settings, overlaid with those of ``project``."""
        values = dict(self.source(None).values)
        if project in self.adopted:
            values |= self.adopted[project or ""]
        elif project:
            own = dict(self.source(project).values)
            for edit in self.unconfirmed_guards(project):
                own.pop(edit.setting, None)
                own |= {} if edit.counted is None else {edit.setting: edit.counted}
            values |= {key: own[key] for key in own if not key.startswith(config.RUN_KEYS)}
            if trust := self.state.evidence.trust.get(project):
                values |= trust.settings
        if project not in self._settings or self._settings[project][0] != values:
            self._settings[project] = (values, config.apply(Settings(), values))
        return self._settings[project][1]

    def awaits_trust(self, project: str) -> bool:
        """Whether the project's ``.mesh.toml`` says things about runs that don't count yet."""
        trust = self.state.evidence.trust.get(project)
        written = config.as_trusted(self.source(project).values, trust.granted if trust else {})
        return written != (trust.settings if trust else {})

    def unconfirmed_guards(self, project: str) -> list[GuardWeakened]:
        """Return what an agent weakened in ``.mesh.toml``, as far as it still stands there."""
        edits = self.state.evidence.weakened.get(project, {}).values()
        written = guards_in(self.source(project).values) if edits else {}
        return [edit for edit in edits if written.get(edit.setting) == edit.written]

    def counted_guard(self, project: str, name: str, written: object) -> object:
        """Return what counts for a setting while ``.mesh.toml`` says ``written``."""
        edit = self.state.evidence.weakened.get(project, {}).get(name)
        return edit.counted if edit and edit.written == written else written

    def source(self, project: str | None) -> config.Source:
        """Return a project's ``.mesh.toml`` or, without one, ``config.toml``."""
        path = Path(project, config.PROJECT_FILE) if project else self.home.config
        try:
            status = path.stat()
        except OSError:
            return config.Source({})
        stamp = (status.st_ctime_ns, status.st_size)
        if path not in self._sources or self._sources[path][0] != stamp:
            self._sources[path] = (stamp, config.read_source(path, project=bool(project)))
        return self._sources[path][1]

    @property
    def dialogs(self) -> list[Dialog]:
        """The dialogs that the person has not told us to forget."""
        return [dialog for dialog in self.state.directory if dialog.id not in self.state.forgotten]

    @property
    def reader(self) -> watched.Reader:
        return watched.Reader(self.settings.limits)

    def folders(self, even_missing: bool = False) -> list[Folder]:
        find = watched.possible_folders if even_missing else watched.watched_folders
        return find(self.home, self.settings, self.dialogs)

    def not_in_tree(self, checkout: str) -> tuple[Path, ...]:
        """Return what no snapshot and no run may hold: notes, and a giver's sealed tests."""
        notes = watched.not_in_tree(self.home, self.settings, self.state.directory, checkout)
        sealed = (sealed_tests_of(self.home, one) for one in self.state.sealed_contracts())
        sources = (Path(test.source) for tests in sealed for test in tests)
        return (*notes, *(source for source in sources if source.is_relative_to(checkout)))

    def scan(self, progress: Callable[[int, int], None] | None = None) -> None:
        """Bring the catalog up to date with every watched folder."""
        reader = self.reader
        self.catalog.scan(
            self.folders(), reader, edition=reader.edition, skim=reader.skim, progress=progress
        )

    def read(self, files: Iterable[str], folders: list[Folder] | None = None) -> None:
        """Bring the catalog up to date with ``files``."""
        reader = self.reader
        self.catalog.update(files, folders or self.folders(), reader, edition=reader.edition)

    def note_in_full(self, file: str) -> Note | None:
        """Return a watched note with its claims and facts, which the catalog may still lack."""
        if note := self.catalog.note_in_full(file):
            return note
        skimmed = self.catalog.note(file)
        if skimmed is None:
            return None
        try:
            return self.reader(file, skimmed.folder)
        except FileNotFoundError:
            return None

    def notes_with_claims(self) -> list[Note]:
        """Return every watched note that states a claim or a fact."""
        reader = self.reader
        self.catalog.finish(reader, edition=reader.edition)
        return self.catalog.marked(Mark.CLAIMS)

    def unwatched_note(self, file: str, checkout: str) -> Note:
        """Read a note that isn't in the catalog. Searching its prose is slow, so we keep it."""
        reader = self.reader
        with closing(Catalog(self.home.unwatched_catalog, self.patience)) as catalog:
            return catalog.current(file, checkout, reader, edition=reader.edition)

    def author_name(self, file: str, folder: str) -> str | None:
        author = self.state.author(file, folder)
        return author.name if author else None

    def _start_over(self) -> None:
        self.journal = Journal(self.home.journal, os.uname().nodename)
        self.state = load_checkpoint(self.home.checkpoint, self.journal) or State()
