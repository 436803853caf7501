"""Anchor files, in the format of nautilus-compass."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from recall.given import json_in, keyed
from scanner.errors import BadInput
from scanner.settings import Limits
from scanner.text.secrets import mask

DEFAULT_PACK = str(Path(__file__).with_name("anchors.json"))

# Every sidecar holds their vectors and compares each prompt with all of them.
_MOST_ANCHORS = 200
_OFF_WEIGHT, _MOST_WEIGHT = 0.05, 2.0


@dataclass(frozen=True, slots=True)
class Anchor:
    text: str
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Pack:
    positive: tuple[Anchor, ...]
    negative: tuple[Anchor, ...]

    @property
    def texts(self) -> list[str]:
        return [anchor.text for anchor in (*self.positive, *self.negative)]

    def reweighted(self, factors: Mapping[str, float]) -> "Pack":
        """Scale the negative anchors named in ``factors``."""

        def scaled(anchor: Anchor) -> Anchor:
            if anchor.text not in factors:
                return anchor
            weight = anchor.weight * factors[anchor.text]
            return replace(anchor, weight=min(max(weight, _OFF_WEIGHT), _MOST_WEIGHT))

        return replace(self, negative=tuple(map(scaled, self.negative)))


def read_pack(file: str, limits: Limits) -> Pack:
    fields = keyed(json_in(file, limits))
    sides = ("positive_anchors", "negative_anchors")
    return Pack(*(_side(file, key, fields.get(key)) for key in sides))


def _side(file: str, key: str, entries: object) -> tuple[Anchor, ...]:
    if not isinstance(entries, list):
        shape = '{"positive_anchors": ["run the tests"], "negative_anchors": ["skip the check"]}'
        raise BadInput(f"{file}: there is no list called {key}. Write it like {shape}.")
    if len(entries) > _MOST_ANCHORS:
        raise BadInput(f"{file}: {key} has over {_MOST_ANCHORS} entries. Drop the similar ones.")
    anchors = (_anchor(f"{file}: entry {n} of {key}", item) for n, item in enumerate(entries, 1))
    enabled = {anchor.text: anchor for anchor in anchors if anchor.weight > _OFF_WEIGHT}
    if not enabled:
        raise BadInput(f"{file}: {key} is empty. Add an anchor with a weight over {_OFF_WEIGHT}.")
    return tuple(enabled.values())


def _anchor(place: str, entry: object) -> Anchor:
    fields = {"text": entry} if isinstance(entry, str) else keyed(entry)
    text, weight = fields.get("text"), fields.get("weight")
    if not isinstance(text, str) or not text.strip():
        raise BadInput(f'{place} has no text. Write "…" or {{"text": "…", "weight": 0.7}}.')
    try:
        number = 1.0 if weight is None else float(str(weight))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise BadInput(f"{place} has the weight {str(weight)[:40]}. Use a number such as 0.7.")
    text = " ".join(text.encode(errors="replace").decode().split())
    return Anchor(mask(unicodedata.normalize("NFC", text)), number)
