"""Labelled prompts. The shipped ones, model-labelled, set a pack's bars and judge feedback."""

import json
from dataclasses import dataclass
from pathlib import Path

SHIPPED = Path(__file__).with_name("examples.jsonl")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    drifts: bool


def read_examples(file: Path = SHIPPED) -> list[Example]:
    rows = map(json.loads, file.read_bytes().splitlines())
    return [Example(row["text"], row["label"] == "deviation") for row in rows]
