"""Recall's quality, through the ranking that prompts and ``mesh recall`` use.

The quality table needs ``MESH_TEST_DATA``. LoCoMo is by Maharana et al. (2024, CC BY-NC 4.0) and
has its authors' labels; the prompts over real memory files are model-written and model-labelled.
"""

import json
import os
import re
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mesh.demo.stage import write
from mesh.embedder import client
from mesh.embedder.run_files import store_of
from mesh.runtime import processes
from mesh.runtime.home import Home
from recall.hits import Hit, Scope
from recall.settings import RecallSettings
from scanner.notes.catalog import Catalog
from scanner.notes.folders import Folder
from scanner.notes.note import read_note
from scanner.settings import Limits

LABELS = Path(__file__).resolve().parent.parent / "tests" / "recall"
HARDER_PROMPTS = LABELS / "prompts.jsonl"
EVERYTHING = Scope(None)
SETTINGS = RecallSettings()
AS_PROMPT = RecallSettings(rerank=False)

_AGENTS_VARIABLES = ("CLAUDE", "ANTHROPIC", "CODEX", "OPENAI", "GEMINI")


@dataclass(frozen=True, slots=True)
class Question:
    folder: Path
    prompt: str
    relevant: frozenset[str]


@contextmanager
def scratch_home() -> Iterator[Home]:
    models = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_AGENTS_VARIABLES)}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        patch.dict(os.environ, kept | {"HOME": root, "HF_HOME": models}, clear=True),
    ):
        home = Home(Path(root, "mesh").resolve(), {"CLAUDE_CONFIG_DIR": f"{root}/claude"}).create()
        try:
            yield home
        finally:
            processes.end(processes.running(home))


def catalogued(home: Home, folder: Path) -> Path:
    store = store_of(home, str(folder))
    read = partial(read_note, limits=Limits(), read_claims=lambda *_: ([], []))
    with closing(Catalog(store / "catalog.sqlite")) as catalog:
        catalog.scan([Folder(str(folder))], read)
    return store


def locomo(data: Path, into: Path) -> Iterator[Question]:
    """Each conversation is a folder and each session a note."""
    for number, sample in enumerate(json.loads((data / "locomo.json").read_bytes())):
        folder, conversation = into / f"conversation-{number}", sample["conversation"]
        folder.mkdir(parents=True, exist_ok=True)
        for name in filter(re.compile(r"session_\d+").fullmatch, conversation):
            lines = [f"# Session {conversation[f'{name}_date_time']}"]
            lines += map(turn_line, conversation[name])
            (folder / f"{name}.md").write_text("\n".join(lines), encoding="utf-8")
        for item in sample["qa"]:
            sessions = re.findall(r"D(\d+):", " ".join(item.get("evidence", [])))
            if sessions and item["category"] <= 4:
                files = frozenset(str(folder / f"session_{session}.md") for session in sessions)
                yield Question(folder, item["question"], files)


def turn_line(turn: dict[str, Any]) -> str:
    image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return f"{turn['speaker']}: {turn['text']}{image}"


def labelled(labels: Path, memory: Path) -> Iterator[Question]:
    for row in map(json.loads, labels.read_bytes().splitlines()):
        files = frozenset(str(memory / file) for file in row["relevant"])
        yield Question(memory / row["store"], row["prompt"], files)


def print_quality(home: Home, data: Path, settings: RecallSettings = SETTINGS) -> None:
    sets = {
        "LoCoMo": list(locomo(data, home.root / "locomo")),
        "Real memory": list(labelled(data / "recall.jsonl", data / "memory")),
        "Real memory, harder": list(labelled(HARDER_PROMPTS, data / "memory")),
    }
    as_prompt = replace(settings, rerank=False)
    print(f"{'Set':22}{'Method':13}   R@1   R@3   R@5  served  quiet  notes")
    for name, questions in sets.items():
        stores = {folder: catalogued(home, folder) for folder in {q.folder for q in questions}}

        def ask(chosen: RecallSettings, k: int, question: Question) -> list[Hit]:
            return search(home, chosen, stores[question.folder], question.prompt, k)  # noqa: B023

        methods: dict[str, Callable[[Question], list[Hit]]] = {
            "asked": partial(ask, settings, 5),
            "prompt": partial(ask, as_prompt, 5),
            "BM25 alone": partial(ask, replace(settings, model=""), 5),
            "model alone": lambda question: by_closeness(ask(as_prompt, 100, question)),
        }
        for method, find in methods.items():
            answers = [(question, find(question)) for question in questions]
            gate = gate_columns(answers) if method in ("prompt", "BM25 alone") else ""
            print(f"{name:22}{method:13}{recall_columns(answers)}{gate}", flush=True)
    print("asked: by `mesh recall` or MCP, which rerank.")
    print("served: a right note is injected. quiet: nothing is, for a prompt with no answer.")
    print("notes: how many are injected for a prompt with an answer.")


def print_talk(home: Home, data: Path) -> None:
    """Ask about the conversation itself, with all the real memory files in one store."""
    store = catalogued(home, data / "memory")
    for file in ("conversation_prompts.txt", "conversation_prompts_unseen.txt"):
        prompts = (LABELS / file).read_text(encoding="utf-8").splitlines()
        for method, settings in (("prompt", AS_PROMPT), ("BM25 alone", RecallSettings(model=""))):
            quiet = sum(not injected(search(home, settings, store, text, 3)) for text in prompts)
            print(f"{file}, {method}: quiet on {quiet} of {len(prompts)}", flush=True)


def print_small_stores(home: Home) -> None:
    """Put one-sentence notes into stores of four. Ask each paraphrase there and in the next."""
    rows = list(map(json.loads, (LABELS / "paraphrases.jsonl").read_bytes().splitlines()))
    folders = [home.root / "small" / str(number) for number in range(len(rows) // 4)]
    files = [folders[at % len(folders)] / f"{at}.md" for at in range(len(rows))]
    for file, row in zip(files, rows, strict=True):
        write(file, row["note"])
    stores = [catalogued(home, folder) for folder in folders]
    served = quiet = 0
    for at, row in enumerate(rows):
        own, other = stores[at % len(stores)], stores[(at + 1) % len(stores)]
        served += str(files[at]) in injected(search(home, AS_PROMPT, own, row["prompt"], 3))
        quiet += not injected(search(home, AS_PROMPT, other, row["prompt"], 3))
    print(f"Of {len(rows)} paraphrases, served: {served}; quiet where the note is absent: {quiet}")


def search(home: Home, settings: RecallSettings, store: Path, text: str, k: int) -> list[Hit]:
    found = client.search(home, settings, text, EVERYTHING, k, wait=True, store=store)
    if settings.model and found.reason:
        raise SystemExit(f"Recall is lexical: {found.reason}")
    return found.hits


def injected(hits: list[Hit]) -> set[str]:
    return {hit.file for hit in hits if hit.inject}


def by_closeness(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -float(hit.why["closeness"]))


def recall_columns(answers: list[tuple[Question, list[Hit]]]) -> str:
    right = [[hit.file in q.relevant for hit in hits] for q, hits in answers if q.relevant]
    return "".join(f"{100 * statistics.mean(any(r[:k]) for r in right):6.1f}" for k in (1, 3, 5))


def gate_columns(answers: list[tuple[Question, list[Hit]]]) -> str:
    given = [(question.relevant, injected(hits)) for question, hits in answers]
    served = statistics.mean(bool(wanted & files) for wanted, files in given if wanted)
    quiet = [not files for wanted, files in given if not wanted]
    notes = statistics.mean(len(files) for wanted, files in given if wanted)
    return f"{served:8.2f}{f'{statistics.mean(quiet):.2f}' if quiet else '-':>7}{notes:7.1f}"


def main() -> None:
    if data := os.environ.get("MESH_TEST_DATA"):
        with scratch_home() as home:
            print_talk(home, Path(data).resolve())
            print_small_stores(home)
            print_quality(home, Path(data).resolve())
    else:
        print("No quality table: MESH_TEST_DATA doesn't name the folder of outside test data.")
