"""Where a model's files are: in a folder of the user's, or in the hub's cache."""

import contextlib
import hashlib
import os
from pathlib import Path

from mesh.runtime.home import Home
from recall.settings import RecallSettings

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

# Our thresholds were set on these weights, and whoever owns a repository can change its `main`.
PINNED = {
    RecallSettings().model: "d0638e6c9b1f30388df3fd3187951b547c422883",
    RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


def folder_of(home: Home, name: str) -> Path | None:
    """Return the folder that ``name`` stands for. A relative one starts at ``config.toml``."""
    folder = home.root / os.path.expanduser(name)
    return folder if name.startswith(("/", "~", ".")) or os.path.isdir(folder) else None


def version_of(name: str) -> str:
    """Return something that changes with the model's files. A folder's ``name`` is absolute."""
    if name in PINNED:
        return PINNED[name]
    if os.path.isabs(name):
        files = sorted(file for file in Path(name).rglob("*") if file.is_file())
        stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()
    try:
        return (_cached(name) / "refs" / "main").read_text(encoding="utf-8")
    except FileNotFoundError:
        return ""


def has_weights(name: str) -> bool:
    files = _cached(name).glob("snapshots/*/*")
    return any(file.name in _WEIGHTS and file.exists() for file in files)


def bytes_fetched(name: str, since: float) -> int:
    """Return how much of a model has been downloaded.

    A part that an interrupted download left behind doesn't count unless it is taken up.
    """
    total = 0
    for file in _cached(name).glob("blobs/*"):
        # A file is renamed as it is completed.
        with contextlib.suppress(FileNotFoundError):
            status = file.stat()
            if file.suffix != ".incomplete" or status.st_mtime >= since:
                total += status.st_size
    return total


def _cached(name: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = name if "/" in name else f"sentence-transformers/{name}"
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME") or HF_HUB_CACHE
    return Path(cache, f"models--{repository.replace('/', '--')}")
