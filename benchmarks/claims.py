"""How well prose claims are found, in labelled snippets and in whole handoffs.

``MESH_TEST_HANDOFFS`` names a folder with a subfolder for each set of handoffs, such as ``tune``
and ``held``. A set is Markdown files and a ``labels.jsonl`` with one row for each claim in them:

    {"file": "shop.md", "line": 12, "last_line": 13, "kinds": ["tests"], "count": 22,
     "command": "npm test", "cwd": "web", "commit": null}

A claim that is found matches a label if it is on one of its lines and of one of its kinds.
Each label matches once. A file with no label makes no claim.
"""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from scanner.proofs import Claim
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


@dataclass(frozen=True, slots=True)
class Label:
    file: str
    line: int
    last_line: int
    kinds: list[str]
    count: int | None
    command: str | None
    cwd: str | None
    commit: str | None

    def matches(self, claim: Claim) -> bool:
        return self.line <= claim.line <= self.last_line and claim.kind in self.kinds

    def compare(self, claim: Claim) -> list[tuple[object, object]]:
        """Each detail, as it was read and as it is labelled."""
        return [
            (claim.claimed, self.count),
            (claim.command, self.command),
            (claim.cwd, self.cwd),
            (claim.commit, self.commit),
        ]

    def differences(self, claim: Claim) -> int:
        return sum(read != labelled for read, labelled in self.compare(claim))

    def contradicts(self, claim: Claim) -> bool:
        """A detail that is left out is harmless, but a wrong one could refute a true claim."""
        return any(read not in (None, labelled) for read, labelled in self.compare(claim))


@dataclass(frozen=True, slots=True)
class Outcome:
    matched: list[tuple[Label, Claim]]
    missed: list[Label]
    invented: list[tuple[str, Claim]]
    """With the name of its file."""


def read_handoffs(folder: Path) -> Outcome:
    rows = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    outcome = Outcome([], [Label(**json.loads(row)) for row in rows], [])
    for path in sorted(folder.glob("*.md")):
        for claim in find_claims(path.read_text(encoding="utf-8")):
            own = (label for label in outcome.missed if label.file == path.name)
            if labels := [label for label in own if label.matches(claim)]:
                closest = min(labels, key=lambda label: label.differences(claim))
                outcome.missed.remove(closest)
                outcome.matched.append((closest, claim))
            else:
                outcome.invented.append((path.name, claim))
    return outcome


def main() -> None:
    for variable, report in (("MESH_TEST_DATA", _snippets), ("MESH_TEST_HANDOFFS", _handoffs)):
        if folder := os.environ.get(variable):
            report(Path(folder))
        else:
            print(f"claims: skipped a part, because {variable} doesn't name its folder")


def _handoffs(root: Path) -> None:
    for labels in sorted(root.glob("*/labels.jsonl")):
        folder = labels.parent
        outcome = read_handoffs(folder)
        right = len(outcome.matched)
        found, labelled = right + len(outcome.invented), right + len(outcome.missed)
        exact = sum(not label.differences(claim) for label, claim in outcome.matched)
        wrong = sum(label.contradicts(claim) for label, claim in outcome.matched)
        print(
            f"claims in {len(list(folder.glob('*.md')))} handoffs ({folder.name}): "
            f"precision {right / max(found, 1):.2f} ({right} of {found}), "
            f"recall {right / max(labelled, 1):.2f} ({right} of {labelled}); "
            f"every detail right in {exact}, one wrong in {wrong}"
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
