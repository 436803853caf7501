"""How well prose claims are found, on the model-labelled snippets of ``claims.jsonl``."""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from verify.claims.prose import find_claims


@dataclass(frozen=True, slots=True)
class Scores:
    snippets: int
    precision: float
    recall: float
    count_and_command: float
    """The share of the true claims found in which both are right."""


def score(labelled: Path) -> Scores:
    rows = [json.loads(line) for line in labelled.read_text(encoding="utf-8").splitlines()]
    found = [(row, claims[0]) for row in rows if (claims := find_claims(row["text"]))]
    true = [(row, claim) for row, claim in found if row["is_claim"]]
    exact = sum((c.claimed, c.command) == (row["passed"], row["command"]) for row, c in true)
    return Scores(
        len(rows),
        len(true) / max(len(found), 1),
        len(true) / max(sum(row["is_claim"] for row in rows), 1),
        exact / max(len(true), 1),
    )


def main() -> None:
    if not os.environ.get("MESH_TEST_DATA"):
        print("claims: skipped, because MESH_TEST_DATA doesn't name the folder of test data")
        return
    data = Path(os.environ["MESH_TEST_DATA"])
    scores = score(data / "claims.jsonl")
    print(
        f"claims in {scores.snippets} snippets: precision {scores.precision:.2f}, "
        f"recall {scores.recall:.2f}, count and command {scores.count_and_command:.2f}"
    )
    notes = [path.read_text(encoding="utf-8") for path in (data / "memory").rglob("*.md")]
    started = time.process_time()
    claims = sum(len(find_claims(note)) for note in notes)
    each = (time.process_time() - started) / len(notes)
    print(f"claims in {len(notes)} real notes: {claims} found, {each * 1e6:.0f} µs a note")


if __name__ == "__main__":
    main()
