"""Our copy of the files that another host shares."""

import contextlib
import re
from pathlib import Path

from mesh.sync import MAIL, NOTES, RECORDS
from mesh.sync.transport import Repository
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.problems import Problem, Reason
from scanner.settings import Limits
from scanner.text.secrets import mask

_MOST_BYTES = 256 << 20


def is_shared_path(path: str) -> bool:
    is_note = re.fullmatch(rf"(?is)dlg_\w+/({NOTES}|{MAIL})/[^\0]+\.md", path) is not None
    return is_note and not {"", ".", "..", ".git"} & set(path.split("/"))


def copy(git: Repository, host: str, folder: Path, limits: Limits) -> tuple[bytes, list[Problem]]:
    """Make ``folder`` hold the host's notes and no others, and return its records."""
    blobs, problems, total = {}, [], 0
    for path, (blob, size) in git.sizes(host).items():
        if path == RECORDS or (is_shared_path(path) and size <= limits.note_bytes):
            blobs[path] = blob
            total += size
        elif is_shared_path(path):
            why = "the note is over limits.note_bytes, so it was not copied. Split it on its host."
            problems.append(Problem(str(folder / path), None, why, Reason.SYNC))
    if total > _MOST_BYTES:
        raise BadInput(f"the host shares over {_MOST_BYTES >> 20} MB. Narrow its sync.share.")
    files = git.read(blobs)
    _mirror(folder, {folder / path: data for path, data in files.items()})
    return files.get(RECORDS, b""), problems


def _mirror(folder: Path, wanted: dict[Path, bytes]) -> None:
    for path in list(folder.rglob("*")):
        if path not in wanted and path.is_file():
            path.unlink()
    for path, data in wanted.items():
        text = mask(data.decode(errors="replace"))
        with contextlib.suppress(FileNotFoundError):
            if path.read_bytes() == text.encode():
                continue
        write_atomically(path, text)
