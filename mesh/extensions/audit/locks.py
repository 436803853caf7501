"""``governance.lock``: the SHA-256 that some files had when they were locked."""

import hashlib
import os
import re
from dataclasses import dataclass
from typing import Literal

from mesh.extensions.audit.wording import only_reads
from recall.given import json_in, keyed
from scanner.errors import BadInput
from scanner.settings import Limits

LOCK_NAME = "governance.lock"

State = Literal["intact", "changed", "missing"]


@dataclass(frozen=True, slots=True)
class LockedFile:
    lock: str
    file: str
    state: State

    def is_changed_by(self, task: str) -> bool:
        """Say whether a task would change this file.

        A task names it by its path or by the end of that, and does more than read it.
        """
        paths = re.findall(r"(?a)[\w.-]*\w[./][\w./-]*\w|(?<=`)[^`]+(?=`)", task)
        named = (path for path in paths if self.file.endswith("/" + path.lstrip("/")))
        return any(not only_reads(task[: task.index(path)]) for path in named)


def check_lock(lock: str, limits: Limits) -> list[LockedFile]:
    fields = json_in(lock, limits)
    files = keyed(fields).get("files")
    if not isinstance(files, dict) or not files:
        shape = '{"files": {"app.py": "<its SHA-256>"}}'
        raise BadInput(f"{lock}: it names no files. Write it like {shape}.")
    return [_checked(lock, name, digest) for name, digest in files.items()]


def _checked(lock: str, name: str, digest: object) -> LockedFile:
    wanted = str(digest).strip().lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", wanted):
        raise BadInput(f"{lock}: {name[:80]} has no SHA-256. Write the 64 digits of `sha256sum`.")
    folder = os.path.dirname(lock)
    file = os.path.normpath(os.path.join(folder, name.strip().replace("\\", "/")))
    if not name.replace("\xa0", " ").isprintable() or not _is_inside(file, folder):
        raise BadInput(f"{lock}: {name[:80]} isn't in its folder. Give a path below the lock.")
    if not os.path.isfile(file):
        return LockedFile(lock, file, "missing")
    try:
        with open(file, "rb") as content:
            found = hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise BadInput(f"{lock}: can't read {name[:80]}: {error.strerror}.") from None
    return LockedFile(lock, file, "intact" if found == wanted else "changed")


def _is_inside(file: str, folder: str) -> bool:
    return os.path.realpath(file).startswith(os.path.realpath(folder) + os.sep)
