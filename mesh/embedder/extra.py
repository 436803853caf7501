"""The ``recall`` extra: the libraries that run the model. Without them, recall goes by words."""

from functools import cache
from importlib.util import find_spec

from mesh.embedder.run_files import MODEL_OFF
from recall.settings import RecallSettings

MISSING = "the `recall` extra isn't installed"
HOW_TO_INSTALL = (
    "To search by meaning, install Dialog Mesh again with the extra. "
    'In its clone: `uv tool install --force ".[recall]" --torch-backend cpu`'
)

_LIBRARIES = ("faiss", "onnx", "onnxruntime", "sentence_transformers")


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in _LIBRARIES)


def why_no_model(settings: RecallSettings) -> str | None:
    """Say why this installation runs no model, or nothing if it runs one."""
    if not settings.model:
        return MODEL_OFF
    return None if is_installed() else MISSING
