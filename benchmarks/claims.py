"""How well prose claims are found, in labelled snippets and in whole handoffs.

``MESH_TEST_HANDOFFS`` names a folder with a subfolder for each set of handoffs, such as ``tune``
and ``held``. A set is Markdown files and a ``labels.jsonl`` with one row for each claim in them:

    {"file": "shop.md", "line": 12, "last_line": 13, "kinds": ["tests"], "count": 22}

A claim that `mesh claims` lists matches a label if it is on one of its lines and of one of its
kinds. Each label matches once. A file with no label makes no claim.
"""

import json
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from mesh.demo.stage import Stage
from mesh.reports.as_json import Json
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


def _listed(files: list[Path]) -> list[Json]:
    with tempfile.TemporaryDirectory() as scratch:
        listing = Stage(Path(scratch)).mesh("claims", "--json", *map(str, files))
        return list(listing.json["claims"])


def _matches(label: Json, claim: Json) -> bool:
    is_there = label["line"] <= claim["line"] <= label["last_line"]
    return (
        label["file"] == Path(claim["file"]).name and is_there and claim["kind"] in label["kinds"]
    )


def _pair(claims: list[Json], labels: list[Json]) -> list[tuple[Json, Json]]:
    pairs, unmatched = [], list(labels)
    for claim in claims:
        if suited := [label for label in unmatched if _matches(label, claim)]:
            closest = min(
                suited, key=lambda one: (one["count"] != claim["claimed"], len(one["kinds"]))
            )
            unmatched.remove(closest)
            pairs.append((claim, closest))
    return pairs


def main() -> None:
    for variable, report in (("MESH_TEST_DATA", _snippets), ("MESH_TEST_HANDOFFS", _handoffs)):
        if folder := os.environ.get(variable):
            report(Path(folder))
        else:
            print(f"claims: skipped a part, because {variable} doesn't name its folder")


def _handoffs(root: Path) -> None:
    for path in sorted(root.resolve().glob("*/labels.jsonl")):
        labels = [json.loads(row) for row in path.read_text(encoding="utf-8").splitlines()]
        files = sorted(path.parent.glob("*.md"))
        claims = _listed(files)
        pairs = _pair(claims, labels)
        # A count that is left out is harmless, but a wrong one could refute a true claim.
        wrong = sum(claim["claimed"] not in (None, label["count"]) for claim, label in pairs)
        right = len(pairs)
        print(
            f"claims in {len(files)} handoffs ({path.parent.name}): "
            f"precision {right / max(len(claims), 1):.2f} ({right} of {len(claims)}), "
            f"recall {right / max(len(labels), 1):.2f} ({right} of {len(labels)}), "
            f"{wrong} with a wrong count"
        )


def _snippets(data: Path) -> None:
    scores = score(data / "claims.jsonl")
    print(
        f"claims in {scores.snippets} snippets: precision {scores.precision:.2f}, "
        f"recall {scores.recall:.2f}, count and command {scores.count_and_command:.2f}"
    )
    notes = [path.read_text(encoding="utf-8") for path in (data / "memory").rglob("*.md")]
    started = time.process_time()
    counts = [len(find_claims(note)) for note in notes]
    each = (time.process_time() - started) / len(notes)
    print(f"claims in {len(notes)} real notes: {sum(counts)} found, {each * 1e6:.0f} µs a note")
    without = [note for note, count in zip(notes, counts, strict=True) if not count]
    print(
        f"with the patterns compiled: {_microseconds_each(notes):.0f} µs a note, "
        f"{_microseconds_each(without):.0f} µs for the {len(without)} with no claim"
    )


def _microseconds_each(notes: list[str]) -> float:
    times = []
    for _ in range(5):
        started = time.process_time()
        for note in notes:
            find_claims(note)
        times.append(time.process_time() - started)
    return min(times) / len(notes) * 1e6


if __name__ == "__main__":
    main()
