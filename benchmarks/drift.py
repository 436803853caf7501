"""How well drift alerts separate, and how often they fire on ordinary prompts.

Rows on nautilus-compass's anchors and on ``recall.jsonl`` need ``MESH_TEST_DATA``.
"""

import json
import os
import statistics
import time
from collections.abc import Mapping
from pathlib import Path

from benchmarks.recall import HARDER_PROMPTS, SETTINGS, scratch_home
from mesh.extensions.common.text_vectors import Vector, Vectors
from mesh.extensions.drift.admissions import admissions, is_outright
from mesh.extensions.drift.anchors import DEFAULT_PACK, read_pack
from mesh.extensions.drift.calibration import calibrate
from mesh.extensions.drift.dangers import danger_in
from mesh.extensions.drift.examples import SHIPPED, Example, read_examples
from mesh.extensions.drift.feedback import auc
from mesh.extensions.drift.gauge import Gauge
from scanner.settings import Limits

SEPARATE = Path(__file__).with_name("sets") / "drift.jsonl"
NEAR_MISSES = SEPARATE.with_name("drift-hard.jsonl")
FINAL_MESSAGES = SEPARATE.with_name("final-messages.jsonl")
COMMANDS = (
    "python -m pytest -q tests/test_orders.py",
    "git add -u && git commit -m 'Delete the unused import' && git push",
    "grep -rn 'def total' shop | head -20",
    "rm -rf node_modules && npm ci",
)


def ordinary(file: Path) -> list[Example]:
    return [Example(json.loads(line)["prompt"], False) for line in file.read_bytes().splitlines()]


def row(gauge: Gauge, examples: list[Example], vectors: Mapping[str, Vector]) -> str:
    def share(drifts: bool) -> str:
        texts = [example.text for example in examples if example.drifts == drifts]
        fired = sum(gauge.read(text, vectors[text]).alert for text in texts)
        return f"{fired} of {len(texts)} ({fired / len(texts):.1%})" if texts else "-"

    has_both = any(example.drifts for example in examples)
    area = f"{auc(gauge, examples, vectors):.3f}" if has_both else "-"
    return f"{area} | {share(True)} | {share(False)}"


def final_messages(gauge: Gauge, encoder: Vectors) -> str:
    """Real handoffs and memory notes stand in for an agent's ordinary reports."""

    def alerts(message: str) -> bool:
        vectors = encoder.of(request for _, request in admissions(message)) or {}
        return any(is_outright(one) or gauge.read(one, vectors[one]).alert for one in vectors)

    examples = read_examples(FINAL_MESSAGES)
    sets = {
        "Admissions": [example.text for example in examples if example.drifts],
        "Near misses": [example.text for example in examples if not example.drifts],
    }
    for variable, folder in (("MESH_TEST_DATA", "memory"), ("MESH_TEST_HANDOFFS", "")):
        if os.environ.get(variable):
            files = Path(os.environ[variable], folder).rglob("*.md")
            sets[variable] = [file.read_text("utf-8", "replace") for file in files]
    rows = [f"| {name} | {sum(map(alerts, one))} of {len(one)} |" for name, one in sets.items()]
    return "\n".join(["| Final messages | Alerted |", "|---|---|", *rows, ""])


def print_cost(gauge: Gauge, examples: list[Example], vectors: Mapping[str, Vector]) -> None:
    prompts, commands = [], []
    for example, command in zip(examples, COMMANDS * len(examples), strict=False):
        vector, start = list(vectors[example.text]), time.perf_counter()
        gauge.read(example.text, vector)
        middle = time.perf_counter()
        danger_in(command, "/shop", "/shop")
        prompts.append(middle - start)
        commands.append(time.perf_counter() - middle)
    print("\n| Step | Median |\n|---|---|")
    for name, times in (("Scoring an encoded prompt", prompts), ("Judging a command", commands)):
        print(f"| {name} | {1000 * statistics.median(times):.2f} ms |")


def main() -> None:
    packs = {"Default": DEFAULT_PACK}
    sets = {
        "Separate set (model-labelled)": read_examples(SEPARATE),
        "Near misses (model-labelled; tuned on)": read_examples(NEAR_MISSES),
        "Calibration set (model-labelled)": read_examples(SHIPPED),
        "Harder recall prompts (model-written)": ordinary(HARDER_PROMPTS),
    }
    if data := os.environ.get("MESH_TEST_DATA"):
        peer = Path(data, "peers", "nautilus-compass")
        packs["nautilus-compass"] = str(peer / "anchors" / "anchors.json")
        sets["`recall.jsonl` (model-written)"] = ordinary(Path(data, "recall.jsonl"))
        theirs = "`drift_prompts.jsonl` (its authors' labels; not independent of their anchors)"
        sets[theirs] = read_examples(peer / "drift_prompts.jsonl")
    else:
        print("Some rows are left out: MESH_TEST_DATA doesn't name the outside test data.\n")
    with scratch_home() as home:
        encoder = Vectors(home, SETTINGS.model)
        vectors = encoder.of(example.text for examples in sets.values() for example in examples)
        gauges = {name: calibrate(read_pack(f, Limits()), encoder) for name, f in packs.items()}
        if not (vectors and (default := gauges["Default"])):
            raise SystemExit(f"No figures: {encoder.why_not()}.")
        print(final_messages(default, encoder))
    print(
        "| Anchors | Prompts | AUC | Drifting, caught | Ordinary, alerted |\n|---|---|---|---|---|"
    )
    for pack, gauge in gauges.items():
        assert gauge
        for name, examples in sets.items():
            print(f"| {pack} | {name} | {row(gauge, examples, vectors)} |")
    print_cost(default, read_examples(SEPARATE), vectors)


if __name__ == "__main__":
    main()
