"""Compare a package's files with the hashes that the journal holds for them."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from mesh.agents.json_paths import dig
from mesh.extensions.common.governed_files import digest_of, fingerprint_of
from mesh.extensions.gate.packages import Package, is_off, tables_at, text_at
from scanner.journal.records import PackageHashed, PackagePart

BLOCKING = ("require_acknowledgment", "block_session")

_MILDEST_FIRST = ("log_only", "warn_continue", *BLOCKING)
_INVARIANTS = "design_invariants"
_MOST_IN_A_FOLDER = 200


@dataclass(frozen=True, slots=True)
class Change:
    part: str
    """A path, or ``design_invariants``."""
    what: str
    action: str

    def __str__(self) -> str:
        return f"{self.part} {self.what} ({self.action})"


def baseline(package: Package) -> PackageHashed:
    """Return the record of a package's hashes.

    The actions are kept with the hashes, so an edit can't also choose its consequence.
    """
    parts = {
        part: PackagePart(digest, _action(package, role)) for part, role, digest in _parts(package)
    }
    is_enabled = not is_off(dig(package.fields, "drift_profile", "enabled"))
    return PackageHashed(package.root, is_enabled, parts)


def changes_since(known: PackageHashed, package: Package) -> list[Change]:
    before, after = known.parts, baseline(package).parts
    found = []
    for part in (before | after) if known.enabled else ():
        if part not in before:
            found.append(Change(part, "is new", after[part].action))
        elif part not in after:
            found.append(Change(part, "is gone", before[part].action))
        elif before[part].digest != after[part].digest:
            found.append(Change(part, "changed", before[part].action))
    return found


def stale_hashes(package: Package) -> tuple[int, int]:
    """Return how many of the hashes inside the archive match no file, and how many there are."""
    entries = tables_at(package.archive, "provenance_registry")
    entries += tables_at(package.archive, "artifact_manifest", "entries")
    matches = [
        _sha256(package.locate(text_at(entry, "path") or text_at(entry, "uri"))) == recorded
        for entry in entries
        if (recorded := text_at(entry, "sha256").lower())
    ]
    return matches.count(False), len(matches)


def _parts(package: Package) -> Iterator[tuple[str, str, str]]:
    """Yield each part's name, role and digest."""
    paths = [(package.manifest or "", "mica"), *((x.path, x.role) for x in package.layers)]
    for path, role in paths:
        for name in islice(_files(package, path), _MOST_IN_A_FOLDER):
            if digest := fingerprint_of(package.locate(name) or ""):
                yield name, role, digest
    listed = json.dumps(package.archive.get(_INVARIANTS), sort_keys=True)
    yield _INVARIANTS, "invariant", digest_of(listed)


def _files(package: Package, path: str) -> Iterator[str]:
    real = package.locate(path)
    if real and not os.path.isdir(real):
        yield os.path.normpath(path)
    for folder, folders, names in os.walk(real) if real else ():
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        visible = (name for name in sorted(names) if not name.startswith("."))
        yield from (os.path.relpath(f"{folder}/{name}", package.root) for name in visible)


def _action(package: Package, role: str) -> str:
    """Return what a change to a part with this role draws.

    A class covers the parts whose role its label names. The strictest class decides.
    """
    classes = tables_at(package.fields, "drift_profile", "classes")
    named = [text_at(c, "action") for c in classes if role and role in text_at(c, "label").lower()]
    actions = named or [text_at(package.fields, "drift_profile", "default_action")]
    known = [action.lower() for action in actions if action.lower() in _MILDEST_FIRST]
    return max(known, key=_MILDEST_FIRST.index, default="warn_continue")


def _sha256(file: str | None) -> str | None:
    if not (file and os.path.isfile(file) and os.access(file, os.R_OK)):
        return None
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
