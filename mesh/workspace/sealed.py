"""Keep a giver's sealed tests, and what they print, apart from the journal and the notes.

They are compressed, so that no search of the state folder comes upon their text.
"""

import hashlib
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mesh.runtime.home import Home
from scanner.contracts.model import Contract
from scanner.files import write_atomically
from scanner.hashing import short_hash


@dataclass(frozen=True, slots=True)
class SealedTest:
    path: str
    """Where it goes in the receiver's project."""
    source: str
    """The giver's own file."""
    text: str


def keep_sealed(home: Home, test: SealedTest) -> str:
    """Store a sealed test, and return the id by which a contract names it."""
    content = msgspec.json.encode(test)
    _write(home.sealed / _id_of(content), content)
    return _id_of(content)


def sealed_tests_of(home: Home, contract: Contract) -> list[SealedTest]:
    """Return a contract's sealed tests, without any whose copy is gone or has changed."""
    contents = {name: _read(home.sealed / name) for name in contract.sealed_tests}
    whole = (content for name, content in contents.items() if _id_of(content) == name)
    return [msgspec.json.decode(content, type=SealedTest) for content in whole]


def keep_result(home: Home, contract: Contract, failed: list[str], output: str) -> None:
    _write(_result_file(home, contract), msgspec.json.encode((failed, output)))


def read_result(home: Home, contract: Contract) -> tuple[list[str], str]:
    """Return the sealed tests that failed in their latest run, and its output."""
    content = _read(_result_file(home, contract)) if contract.sealed_tests else b""
    return msgspec.json.decode(content, type=tuple[list[str], str]) if content else ([], "")


def _result_file(home: Home, contract: Contract) -> Path:
    return home.sealed / f"result_{short_hash(contract.key, contract.sealed_tests, length=16)}"


def _id_of(content: bytes) -> str:
    return f"seal_{hashlib.sha256(content).hexdigest()[:32]}"


def _write(path: Path, content: bytes) -> None:
    write_atomically(path, zlib.compress(content))


def _read(path: Path) -> bytes:
    with suppress(OSError, zlib.error):
        return zlib.decompress(path.read_bytes())
    return b""
