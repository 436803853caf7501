"""What the answer to an alert may do to its anchor's weight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mesh.extensions.common.text_vectors import Vector
from mesh.extensions.drift.examples import Example
from mesh.extensions.drift.gauge import Gauge

FACTORS = {"fp": 0.7, "tp": 1.1}


@dataclass(frozen=True, slots=True)
class Trial:
    """The AUC without a change of weight, and with it."""

    before: float
    after: float

    @property
    def is_accepted(self) -> bool:
        return self.after >= self.before


def auc(gauge: Gauge, examples: Sequence[Example], vectors: Mapping[str, Vector]) -> float:
    """Return the chance that a drifting prompt scores below an ordinary one."""
    scored = [(example.drifts, gauge.score(vectors[example.text])[0]) for example in examples]
    drifting = [score for drifts, score in scored if drifts]
    ordinary = [score for drifts, score in scored if not drifts]
    won = sum((low < high) + (low == high) / 2 for low in drifting for high in ordinary)
    return won / (len(drifting) * len(ordinary))
