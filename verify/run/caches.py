"""Keep compilers' output from one run to the next, where no test can poison it.

A run works on a mirror of what is kept. We add to what is kept only straight after a command that
compiles and runs nothing, on a tree that is no experiment.
"""

import json
import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.files import write_atomically
from verify.files.tree import digest
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.contents import File, Folder, Text, content_of, entry_at, files_in, put
from verify.run.copy.mirror import Mirror, remove
from verify.run.plan import Plan
from verify.run.reuse import tools_stamp
from verify.runners import RUNNERS
from verify.runners.runner import BuildCache

_MOST_CALLS = 8


@dataclass(frozen=True, slots=True)
class _Cache:
    program: str
    rules: BuildCache
    place: str
    """Where a run finds it, from the copy's scratch folder."""
    kept: Path


class Caches:
    """The compilers' caches of one tree, in one slot."""

    def __init__(self, plan: Plan, slot: Path, copy: CleanCopy, tree: Folder) -> None:
        self._plan = plan
        self._copy = copy
        self._store = slot / "caches"
        self._filled = slot / "filled"
        self._learned = slot / f"calls-{digest(repr((plan.request.command, plan.request.cwd)))}"
        self._caches = list(self._find(files_in(tree)))
        self._is_used = bool(self._caches) or self._store.exists()

    def add_to(self, contents: Folder) -> None:
        for cache in self._caches:
            put(contents, cache.place, entry_at(str(cache.kept / "files")))

    def keeps_time(self, name: str) -> bool:
        """Say whether the file ``name`` keeps its source's time of modification.

        Source that has changed must look newer than all that was compiled before.
        """
        cache = self._holding(name)
        return cache.rules.goes_by_time if cache else not self._is_used

    def note_written(self, names: list[str]) -> None:
        if not all(map(self._holding, names)):
            self._filled.unlink(missing_ok=True)

    def learn(self, calls: list[list[str]]) -> None:
        """Remember how a script called the compilers, for its next run."""
        if calls and self._caches:
            write_atomically(self._learned, json.dumps(calls[:_MOST_CALLS]))

    def commands_to_fill(self) -> list[tuple[str, list[str]]]:
        """Return the folder and the words of each command that would bring them up to date."""
        if not self._caches or _read(self._filled) == self._state():
            return []
        commands = []
        for call in self._calls():
            folder, program, *arguments = call
            cache = next((cache for cache in self._caches if cache.program == program), None)
            if cache:
                is_new = not _mark_of(cache, call).exists()
                for words in cache.rules.compile_only(arguments, is_new):
                    commands.append((folder, [program, *words]))
        return commands

    def save(self) -> None:
        """Keep what those commands compiled."""
        self._store.mkdir(exist_ok=True)
        for other in set(self._store.iterdir()) - {cache.kept for cache in self._caches}:
            remove(other)
        for cache in self._caches:
            mirror = Mirror(cache.kept / "files", cache.kept / "record")
            mirror.update(self._worth_keeping(cache), lambda _: True)
            for call in self._calls():
                _mark_of(cache, call).touch()

    def note_filled(self) -> None:
        write_atomically(self._filled, self._state())

    def _worth_keeping(self, cache: _Cache) -> Folder:
        path = self._copy.scratch / cache.place
        found = entry_at(str(path)) if os.path.realpath(path) == str(path) else None
        kept: Folder = {}
        for name, file in files_in(found if isinstance(found, dict) else {}).items():
            if isinstance(file, File) and cache.rules.keeps(name):
                # This stamp holds when the file has been mirrored back.
                status = os.lstat(file.source)
                put(kept, name, File(file.source, f"{status.st_size}:{status.st_mtime_ns}"))
        return kept

    def _calls(self) -> list[list[str]]:
        calls = [
            [step.cwd, *step.argv[step.argv.index(cache.program) :]]
            for step in self._plan.steps
            for cache in self._caches
            if step.call and cache.program in step.argv
        ]
        with suppress(ValueError):
            calls += json.loads(_read(self._learned))
        return [list(call) for call in dict.fromkeys(map(tuple, calls))]

    def _state(self) -> str:
        kept = [cache.kept for cache in self._caches]
        return digest(repr((self._calls(), kept, tools_stamp(self._plan))))

    def _holding(self, name: str) -> _Cache | None:
        return next((cache for cache in self._caches if name.startswith(f"{cache.place}/")), None)

    def _find(self, files: dict[str, File | Text]) -> Iterator[_Cache]:
        for runner in RUNNERS:
            rules = runner.cache
            if rules is None:
                continue
            projects = _outermost(files, runner.manifest.split())
            scratch, root = self._copy.scratch, self._copy.root
            paths = {rules.folder.format(scratch=scratch, project=root / one) for one in projects}
            for place in sorted(self._copy.name_of(Path(path)) for path in paths):
                key = digest(repr((place, self._plan.siblings, _compile_time_code(rules, files))))
                yield _Cache(runner.program, rules, place, self._store / key)


def _outermost(files: dict[str, File | Text], manifests: list[str]) -> list[Path]:
    found = {Path(name).parent for name in files if posixpath.basename(name) in manifests}
    return [folder for folder in found if found.isdisjoint(folder.parents)]


def _compile_time_code(rules: BuildCache, files: dict[str, File | Text]) -> list[tuple[str, bytes]]:
    if rules.run_by_compiler is None:
        return []
    names = rules.run_by_compiler(files, lambda name: os.fsdecode(content_of(files[name])))
    return [(name, content_of(files[name])) for name in sorted(names)]


def _mark_of(cache: _Cache, call: list[str]) -> Path:
    return cache.kept / f"call-{digest(repr(call))}"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""
