"""Read a governed file. A sidecar asks on every prompt, so an unchanged one costs a stat."""

import hashlib
import json
import os
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from scanner.notes.note import read_text
from scanner.problems import Problem, Unreadable
from scanner.settings import Limits
from scanner.text.fields import Fields

# File times advance in ticks, so a second write this soon can leave the stamp as it was.
_TICK_NS = 20_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """Compared by identity, so whatever is derived from one can be cached on it."""

    file: str
    text: str = ""
    digest: str = ""
    """SHA-256 of the bytes."""
    fault: Problem | None = None

    @property
    def plain_digest(self) -> str:
        """The digest that it would have with no byte order mark and with LF line ends."""
        return digest_of(self.text)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def stamp_of(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    now = time.time_ns()
    is_fresh = abs(now - status.st_ctime_ns) < _TICK_NS
    return status.st_size, status.st_ino, now if is_fresh else status.st_ctime_ns


def read_page(file: str) -> Page | None:
    """Return nothing if there is no such file."""
    stamp = stamp_of(file)
    return _read(file, stamp) if stamp else None


def fingerprint_of(file: str) -> str | None:
    """Hash a file of any kind and size, without keeping it. Line ends don't count."""
    stamp = stamp_of(file)
    return _fingerprint(file, stamp) if stamp and os.path.isfile(file) else None


def frontmatter(page: Page) -> tuple[dict[str, Any], str]:
    """Return the keys, with those under ``metadata:`` lifted, and the body. May raise."""
    from scanner.text import frontmatter as header

    source, first_line, body_start = header.split(page.text, Limits())
    top = header.load(source, Limits(), first_line) if source else Fields()
    inner = top.get("metadata")
    return {**top, **(inner if isinstance(inner, dict) else {})}, page.text[body_start:]


@lru_cache(maxsize=64)
def json_object(page: Page) -> dict[str, Any]:
    """Return the object that ``page`` holds, or raise `Unreadable`."""
    if page.fault:
        raise Unreadable(page.fault.line, page.fault.message)
    try:
        value = json.loads(page.text)
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, f"this isn't JSON ({error.msg}). Fix that line.") from None
    except (RecursionError, ValueError):
        raise Unreadable(1, "this JSON is too deep or has too long a number. Fix it.") from None
    if not isinstance(value, dict):
        raise Unreadable(1, "this JSON isn't an object. Write it as {...}.")
    return value


@lru_cache(maxsize=4096)
def _read(file: str, stamp: tuple[int, ...]) -> Page | None:
    try:
        text, digest, _ = read_text(file, Limits())
    except FileNotFoundError:
        return None
    except Unreadable as fault:
        return Page(file, fault=Problem(file, fault.line, fault.message))
    return Page(file, text, digest)


@lru_cache(maxsize=4096)
def _fingerprint(file: str, stamp: tuple[int, ...]) -> str | None:
    digest = hashlib.sha256()
    try:
        with open(file, "rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block.replace(b"\r", b""))
    except OSError:
        return None
    return digest.hexdigest()
