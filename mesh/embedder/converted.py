"""A model's converted files: where they are kept, and whether they are whole and current."""

import hashlib
import json
import os
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mesh.embedder.model_files import version_of
from mesh.runtime.home import Home
from scanner.files import write_atomically

NETWORK, TOKENIZER, VOCABULARY = "network.onnx", "tokenizer.json", "vocabulary.npy"

# Raise this with any change to what a conversion writes, and each model is converted again.
_EDITION = 1
_MANIFEST = "manifest.json"
_READ_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Manifest:
    """Written last, so a conversion that was cut short has none."""

    identity: str = ""
    query_prefix: str = ""
    passage_prefix: str = ""
    refusal: str | None = None
    """Why the model can't be converted. There are no other files then."""
    version: str = ""
    """Of the model that was converted."""
    checksums: dict[str, int] = field(default_factory=dict)


def folder_for(home: Home, name: str) -> Path:
    """Return the folder for a model's converted files.

    A download's conversion is kept beside it, so that every mesh of this user shares it.
    """
    from huggingface_hub.constants import HF_ASSETS_CACHE

    shared = Path(HF_ASSETS_CACHE, "dialog-mesh")
    is_shared = not os.path.isabs(name) and _may_write(shared)
    digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
    parent = shared if is_shared else home.cache / "models"
    return parent / f"{os.path.basename(name)}-{digest}-{_EDITION}"


def write_manifest(folder: Path, name: str, manifest: Manifest) -> None:
    files = () if manifest.refusal else (NETWORK, TOKENIZER, VOCABULARY)
    fields = asdict(manifest)
    fields["version"] = version_of(name)
    fields["checksums"] = {file: _checksum(folder / file) for file in files}
    write_atomically(folder / _MANIFEST, json.dumps(fields, indent=2))


def read_manifest(folder: Path, name: str) -> Manifest | None:
    """Return nothing if the model has to be converted, for the first time or again."""
    try:
        manifest = Manifest(**json.loads((folder / _MANIFEST).read_bytes()))
        if manifest.version != version_of(name):
            return None
        if manifest.refusal:
            return manifest
        found = {file: _checksum(folder / file) for file in (NETWORK, TOKENIZER, VOCABULARY)}
    except (OSError, ValueError, TypeError):
        return None
    return manifest if found == manifest.checksums else None


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_READ_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _may_write(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
