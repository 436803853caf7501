"""Keep a giver's own tests in the state folder, under the hash of their content."""

import hashlib
from pathlib import Path

from mesh.runtime.home import Home
from scanner.contracts.model import AcceptanceTest
from scanner.files import write_atomically

LARGEST = 1024**2


def keep_test(home: Home, path: str, text: str) -> AcceptanceTest:
    test = AcceptanceTest(path, _digest(text.encode()))
    write_atomically(file_of(home, test), text)
    return test


def file_of(home: Home, test: AcceptanceTest) -> Path:
    return home.root / "acceptance" / test.digest / Path(test.path).name


def read_test(home: Home, test: AcceptanceTest) -> bytes | None:
    """Return nothing if our copy is gone, or is no longer what the giver gave."""
    try:
        content = file_of(home, test).read_bytes()
    except OSError:
        return None
    return content if _digest(content) == test.digest else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
