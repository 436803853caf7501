"""Where a model's files are: in a folder of the user's, or in the hub's cache."""

import contextlib
import os
from pathlib import Path

from mesh.runtime.home import Home

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


def folder_of(home: Home, name: str) -> Path | None:
    """Return the folder that ``name`` stands for. A relative one starts at ``config.toml``."""
    folder = home.root / os.path.expanduser(name)
    return folder if name.startswith(("/", "~", ".")) or os.path.isdir(folder) else None


def has_weights(name: str) -> bool:
    files = _cached(name).glob("snapshots/*/*")
    return any(file.name in _WEIGHTS and file.exists() for file in files)


def bytes_fetched(name: str, since: float) -> int:
    """A part that an interrupted download left behind doesn't count unless it is taken up."""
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
