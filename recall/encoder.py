"""What recall needs from an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    @property
    def identity(self) -> str:
        """A name that differs between any two models whose vectors can't be compared."""

    def encode_queries(self, texts: Sequence[str]) -> Vectors:
        """Return one row of unit length for each text."""

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        """Encode notes, which some models read differently from queries."""
