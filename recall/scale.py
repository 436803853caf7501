"""Put any model's cosines on one scale, by how it scores a few questions against a few notes.

One model gives unrelated texts 0.05 and another 0.75. The store can't be the yardstick: it may
hold three notes, or only notes on the subject.
"""

from dataclasses import dataclass

from recall.encoder import Encoder, Vectors

SAMPLES = (
    (
        "when is the planning call now?",
        "Meeting notes\nWe moved it to Thursday. Dana sends the agenda.",
    ),
    (
        "the totals on customers' bills are a cent off",
        "Invoice export\nThe monthly job writes a sheet per account and rounds half up.",
    ),
    (
        "what should I call this flag variable?",
        "Naming\nPrefer full words to abbreviations. A boolean reads as a question: `is_ready`.",
    ),
    (
        "my overnight import on staging died halfway",
        "Staging server\nIt restarts at 02:00, so long jobs must be started before noon.",
    ),
    (
        "the map is slow when I zoom far in",
        "Tiles\nAbove level 14 they are drawn on demand and kept for a week.",
    ),
    (
        "the sound distorts in loud parts",
        "Audio mixer\n**Why:** clipping was audible when two tracks peaked. Limit after summing.",
    ),
    (
        "forecast requests get rejected after a while",
        "Vendor API\nThe weather service allows sixty calls a minute and answers 429 after that.",
    ),
    (
        "temperature is garbage right after boot",
        "Thermostat\nThe sensor needs 40 ms after power-up before its first reading is valid.",
    ),
    (
        "which unit are pallets weighed in?",
        "Warehouse scanner\n`Pallet.weight` is in grams. Old rows hold zero where it is unknown.",
    ),
    (
        "make the chess bot think faster",
        "Engine\nMove ordering tries captures first, which halves the nodes searched.",
    ),
    (
        "how long would disaster recovery take?",
        "Backups\nSnapshots are copied to the second site on Sundays. Restoring took two hours.",
    ),
    (
        "captions are out of sync when I skip ahead",
        "Video player\nSubtitles drift after seeking because the offset is applied twice.",
    ),
    (
        "did we ever try fewer fields at registration?",
        "Experiment 12\nThe shorter sign-up form made no difference, so we kept the old one.",
    ),
    (
        "where do tasks end up when they keep crashing?",
        "Queue worker\nA job that fails three times goes to a separate list for review.",
    ),
    (
        "add extra hours to the salary calculation",
        "Payroll\nOvertime is computed per week, not per day. The table is in `overtime.py`.",
    ),
    (
        "can a buyer stack two discount codes?",
        "Coupons\nOne applies per order, and never to shipping.",
    ),
)


@dataclass(frozen=True, slots=True)
class Scale:
    dimension: int
    unrelated: float
    related: float

    @classmethod
    def of(cls, encoder: Encoder) -> "Scale":
        questions, notes = zip(*SAMPLES, strict=True)
        return cls.between(encoder.encode_queries(questions), encoder.encode_passages(notes))

    @classmethod
    def between(cls, questions: Vectors, passages: Vectors) -> "Scale":
        """Measure the scale on sample vectors.

        Each question is answered by the passage in the same row.
        """
        cosines = questions @ passages.T
        count, matched = len(questions), float(cosines.trace())
        unrelated = (float(cosines.sum()) - matched) / (count * count - count)
        return cls(passages.shape[1], unrelated, matched / count)

    def closeness(self, cosines: Vectors) -> Vectors:
        """Return 0 for a typical unrelated note and 1 for a typical answer in other words."""
        return (cosines - self.unrelated) / max(self.related - self.unrelated, 0.01)
