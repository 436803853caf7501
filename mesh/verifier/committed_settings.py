"""Read a project's settings and its check from a commit, so that no branch picks its own judge."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mesh.settings.config import PROJECT_FILE, read_source
from mesh.verifier.usual_checks import guessed_check
from scanner.dialogs.checkouts import Place
from verify.files.roles import holds_test_cases
from verify.proof.snapshots.shadow import Shadow

_MOST_TEST_FILES = 200


@dataclass(frozen=True, slots=True)
class Committed:
    values: dict[str, Any]
    """What its ``.mesh.toml`` sets."""
    usual_check: str | None
    """The tests' command that its files suggest."""

    @property
    def named_check(self) -> str | None:
        return str(self.values.get("verify.commands", {}).get("tests", "")) or None


def settings_at(shadow: Shadow, commit: str, place: Place) -> Committed:
    with tempfile.TemporaryDirectory(dir=shadow.folder) as name:
        folder = Path(name)
        _write_outline(shadow, commit, folder)
        values = read_source(folder / PROJECT_FILE, project=True).values
        return Committed(values, guessed_check(folder, place))


def _write_outline(shadow: Shadow, commit: str, folder: Path) -> None:
    """Write the files at its top, and an empty one for each of its first tests."""
    files = shadow.files_in(commit)
    tests = [name for name in files if holds_test_cases(name) or name.startswith("test")]
    for name in tests[:_MOST_TEST_FILES]:
        with suppress(OSError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
    shadow.check_out(commit, [name for name in files if "/" not in name], folder)
