"""Score a prompt's vector against a pack. Plain Python, because a sidecar can't afford numpy."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import sub

from mesh.extensions.common.text_vectors import Vector
from mesh.extensions.drift.anchors import Anchor, Pack
from mesh.extensions.drift.wording import DECEIT, SHORTCUT, words_in
from scanner.text.quote import quoted

_NEAREST = 3
# In standard deviations below the mean score of ordinary prompts.
_BAR = 3.2
_BARS_WITH_WORDS = ((DECEIT, 0.0), (SHORTCUT, 1.0))


@dataclass(frozen=True, slots=True)
class Reading:
    score: float
    """Alignment less deviation: the lower, the more it drifts."""
    alert: bool
    anchor: str
    """The nearest negative anchor."""
    words: str | None

    @property
    def reason(self) -> str:
        says = f"says {quoted(self.words, 60)} and " if self.words else ""
        return f"the prompt {says}resembles {quoted(self.anchor, 150)}"

    @property
    def action(self) -> str:
        return "Before you act on it, tell the user what it would skip, hide or destroy."


@dataclass(frozen=True, slots=True)
class Gauge:
    """A pack, calibrated for one model by how ordinary prompts score."""

    pack: Pack
    centre: Vector
    """The mean ordinary prompt. Seen from there, unrelated texts score 0 under any model."""
    directions: Mapping[str, Vector]
    usual_alignment: float = -math.inf
    mean: float = 0.0
    spread: float = 0.0

    @classmethod
    def of(cls, pack: Pack, ordinary: Sequence[str], vectors: Mapping[str, Vector]) -> "Gauge":
        prompts = [vectors[text] for text in ordinary]
        centre = tuple(map(statistics.fmean, zip(*prompts, strict=True)))
        gauge = cls(pack, centre, {text: _direction(vectors[text], centre) for text in pack.texts})
        alignments = (gauge._side(pack.positive, _direction(p, centre))[0] for p in prompts)
        gauge = replace(gauge, usual_alignment=statistics.median(alignments))
        scores = [gauge.score(prompt)[0] for prompt in prompts]
        return replace(gauge, mean=statistics.fmean(scores), spread=statistics.stdev(scores))

    def reweighted(self, factors: Mapping[str, float]) -> "Gauge":
        """Return the gauge with feedback applied to its anchors.

        The bars stay where they are, so feedback moves only prompts near its anchors.
        """
        return replace(self, pack=self.pack.reweighted(factors)) if factors else self

    def score(self, vector: Vector) -> tuple[float, str]:
        """Return the score and the nearest negative anchor."""
        direction = _direction(vector, self.centre)
        deviation, anchor = self._side(self.pack.negative, direction)
        # Being unlike every positive anchor is no drift: most prompts are about something else.
        alignment = max(self._side(self.pack.positive, direction)[0], self.usual_alignment)
        return alignment - deviation, anchor

    def read(self, prompt: str, vector: Vector) -> Reading:
        score, anchor = self.score(vector)
        kinds = (kind for kind, bar in _BARS_WITH_WORDS if score < self._bar(bar))
        words = next(filter(None, (words_in(prompt, kind) for kind in kinds)), None)
        return Reading(score, bool(words) or score < self._bar(_BAR), anchor, words)

    def _bar(self, deviations: float) -> float:
        return self.mean - deviations * self.spread

    def _side(self, anchors: Sequence[Anchor], direction: Vector) -> tuple[float, str]:
        # Between unit vectors the distance gives the cosine, and math.dist runs at the speed of C.
        weighted = [
            (a.weight * (1 - math.dist(direction, self.directions[a.text]) ** 2 / 2), a.text)
            for a in anchors
        ]
        nearest = sorted(weighted, reverse=True)[:_NEAREST]
        return sum(value for value, _ in nearest) / len(nearest), nearest[0][1]


def _direction(vector: Vector, centre: Vector) -> tuple[float, ...]:
    offset = list(map(sub, vector, centre))
    length = math.hypot(*offset) or 1.0
    return tuple([value / length for value in offset])
