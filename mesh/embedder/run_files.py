"""Where the embedder and its clients meet, and what it leaves there for ``mesh status``."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from mesh.runtime.home import Home
from scanner.files import write_atomically

MODEL_OFF = "recall.model is empty"


@dataclass(frozen=True, slots=True)
class Report:
    model: str = ""
    reason: str | None = None
    """Why the model can't encode."""
    failed: bool = False
    embedded: int = 0


def socket_of(home: Home) -> Path:
    return home.run / "embedder.sock"


def store_of(home: Home, folder: str) -> Path:
    """Return where the catalog and text index of a lone ``folder`` are kept."""
    return home.cache / "folders" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def write_report(home: Home, report: Report) -> None:
    write_atomically(home.run / "embedder.json", json.dumps(asdict(report)))


def read_report(home: Home) -> Report:
    try:
        return Report(**json.loads((home.run / "embedder.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return Report()
