"""Our copy of the files that another host shares."""

import contextlib
import re
from pathlib import Path

from mesh.sync import MAIL, NOTES, RECORDS
from mesh.sync.git import Repository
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
    listed = {p: blob for p, blob in git.sizes(host).items() if p == RECORDS or is_shared_path(p)}
    large = [p for p, (_, size) in listed.items() if p != RECORDS and size > limits.note_bytes]
    if sum(size for path, (_, size) in listed.items() if path not in large) > _MOST_BYTES:
        raise BadInput(f"the host shares over {_MOST_BYTES >> 20} MB. Narrow its sync.share.")
    files = git.read({path: blob for path, (blob, _) in listed.items() if path not in large})
    wanted = {folder / path: data for path, data in files.items()}
    for stale in [path for path in folder.rglob("*") if path not in wanted and path.is_file()]:
        stale.unlink()
    for path, data in wanted.items():
        text = mask(data.decode(errors="replace"))
        with contextlib.suppress(FileNotFoundError):
            if path.read_bytes() == text.encode():
                continue
        write_atomically(path, text)
    why = "the note is over limits.note_bytes, so it was not copied. Split it on its host."
    return files.get(RECORDS, b""), [
        Problem(str(folder / path), None, why, Reason.SYNC) for path in large
    ]
