"""How near two texts, or two words, are in meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mesh.extensions.common import text_vectors
from recall.encoder import Vectors
from recall.scale import SAMPLES, Scale


class NoModel(Exception):
    """The embedder gave no vectors."""


@dataclass(frozen=True, slots=True)
class _Encoder:
    """A `recall.encoder.Encoder` on the embedder."""

    vectors: text_vectors.Vectors

    @property
    def identity(self) -> str:
        return self.vectors.model

    def encode_queries(self, texts: Sequence[str]) -> Vectors:
        if (found := self.vectors.of(texts)) is None:
            raise NoModel
        return np.array([found[text] for text in texts], np.float32)

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        return self.encode_queries(texts)


class Meaning:
    """Tasks and statements are alike in kind, so both are read as queries."""

    def __init__(self, vectors: text_vectors.Vectors) -> None:
        self._encoder = encoder = _Encoder(vectors)
        self._scale = Scale.of(encoder)
        words = {word for question, _ in SAMPLES for word in question.split() if word.isalpha()}
        self._any_word = encoder.encode_queries([w for w in sorted(words) if len(w) > 3]).mean(0)

    def closeness(self, tasks: Sequence[str], statements: Sequence[str]) -> list[list[float]]:
        """Return a row for each task, on the scale of `recall.scale`."""
        vectors = self._encoder.encode_queries([*tasks, *statements])
        cosines = vectors[: len(tasks)] @ vectors[len(tasks) :].T
        return list(self._scale.closeness(cosines).tolist())

    def directions(self, words: Iterable[str]) -> dict[str, Vectors]:
        """Return each word's unit vector, seen from the middle of all words.

        All lone words lie close together. Seen from their middle, unrelated ones score 0.
        """
        if not (wanted := sorted(set(words))):
            return {}
        offsets = self._encoder.encode_queries(wanted) - self._any_word
        lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
        return dict(zip(wanted, offsets / np.maximum(lengths, 1e-6), strict=True))
