"""Load a model as its authors published it, with sentence-transformers."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from typing import TypeVar

from sentence_transformers import CrossEncoder, SentenceTransformer

from mesh.embedder.model_files import PINNED

Original = TypeVar("Original", SentenceTransformer, CrossEncoder)
Downloading = Callable[[], contextlib.AbstractContextManager[None]]

_MOST_TOKENS = 512


def load(
    kind: type[Original], name: str, downloading: Downloading = contextlib.nullcontext
) -> Original:
    revision = PINNED.get(name)
    try:
        # Otherwise each start asks the hub whether the model has changed.
        model: Original = kind(name, device="cpu", revision=revision, local_files_only=True)
    except Exception:
        # An interrupted download fails in another way for each file that it lacks.
        if os.path.isdir(name):
            raise
        with downloading():
            model = kind(name, device="cpu", revision=revision)
    model.max_seq_length = min(model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)
    return model


def identity_of(name: str, model: SentenceTransformer) -> str:
    """Return the model's name with a hash of some of its weights.

    A name or a folder can come to hold other weights.
    """
    samples = [weights.detach().flatten()[:8].float().tolist() for weights in model.parameters()]
    return f"{name} {hashlib.sha256(repr(samples).encode()).hexdigest()[:12]}"
