"""What tiers do to the recall figures, on the sets of the recall benchmark."""

import os
import random
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import recall
from mesh.embedder import client
from mesh.extensions.tiers.standing import standing_of
from mesh.extensions.tiers.start import Start, Tier
from mesh.runtime.home import Home
from recall.hits import Hit

NOW = datetime.now(UTC)

History = Callable[[str, int], float]
"""A note's boost, given its file and its uses so far."""


def earned(_: str, uses: int) -> float:
    return standing_of(Start(NOW), uses, NOW, (), NOW).boost


def at_random(file: str, _: int) -> float:
    tier = random.Random("/".join(Path(file).parts[-2:])).choice(list(Tier))
    return standing_of(Start(NOW, tier), 0, None, (), NOW).boost


HISTORIES: dict[str, History] = {"none": lambda *_: 0.0, "by use": earned, "at random": at_random}


def replay(
    home: Home, questions: list[recall.Question], history: History
) -> list[tuple[recall.Question, list[Hit]]]:
    """Ask in a shuffled order, and count each injected note as a use."""
    stores = {folder: recall.catalogued(home, folder) for folder in {q.folder for q in questions}}
    uses: Counter[str] = Counter()
    answers = []
    for question in random.Random(0).sample(questions, len(questions)):
        boosts = {str(f): history(str(f), uses[str(f)]) for f in question.folder.rglob("*.md")}
        found = client.search(
            home,
            recall.AS_PROMPT,
            question.prompt,
            recall.EVERYTHING,
            5,
            wait=True,
            boosts=boosts,
            store=stores[question.folder],
        )
        if found.reason:
            raise SystemExit(f"Recall is lexical: {found.reason}")
        uses.update(hit.file for hit in found.hits if hit.inject)
        answers.append((question, found.hits))
    return answers


def main() -> None:
    if not os.environ.get("MESH_TEST_DATA"):
        print("No figures: MESH_TEST_DATA doesn't name the folder of outside test data.")
        return
    data = Path(os.environ["MESH_TEST_DATA"]).resolve()
    with recall.scratch_home() as home:
        sets = {
            "LoCoMo": list(recall.locomo(data, home.root / "locomo")),
            "Real memory": list(recall.labelled(data / "recall.jsonl", data / "memory")),
            "Real memory, harder": list(recall.labelled(recall.HARDER_PROMPTS, data / "memory")),
        }
        print(f"{'Set':22}{'Tiers':13}   R@1   R@3   R@5  served  quiet  notes")
        for name, questions in sets.items():
            for label, history in HISTORIES.items():
                answers = replay(home, questions, history)
                columns = recall.recall_columns(answers) + recall.gate_columns(answers)
                print(f"{name:22}{label:13}{columns}", flush=True)


if __name__ == "__main__":
    main()
