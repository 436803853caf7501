"""What a warm search costs beside encoding its query, and what the embedder keeps in memory."""

import statistics
from functools import partial

import psutil

from benchmarks import notes, scenes
from benchmarks.timing import heading, interleaved, report, seconds
from mesh.embedder import client
from mesh.runtime import processes
from mesh.runtime.home import Home
from recall.hits import Scope
from recall.settings import RecallSettings


def main() -> None:
    settings = RecallSettings()
    with scenes.installed() as stage:
        home, to_encode, to_search = stage.home, notes.prompts(), notes.prompts()
        scenes.furnish(stage, 10_000)
        by_words = seconds(partial(client.build, home, RecallSettings(model="")))
        scenes.lend_vectors(stage)
        client.build(home, settings)

        def search() -> None:
            found = client.search(home, settings, next(to_search), Scope(None), settings.notes)
            if found.reason:
                raise SystemExit(f"Recall is lexical: {found.reason}")

        def encode() -> None:
            client.encode(home, [next(to_encode)], wait=False)

        times = interleaved(
            {"search": partial(seconds, search), "encode": partial(seconds, encode)}, 200
        )
        memory = megabytes(home)
        client.search(home, settings, "why does the build fail?", Scope(None), 5, wait=True)
        with_reranker = megabytes(home)
    searching, encoding = (statistics.median(times[name]) for name in ("search", "encode"))
    heading()
    aside = f"{searching * 1000:.0f} ms"
    report("Warm search of 10,000 notes", searching / encoding, "× encoding", 2, aside)
    report("Embedder and model, 10,000 notes", memory, "MB", 400)
    report("The same with the reranker", with_reranker, "MB", 400)
    report("Indexing the words of 10,000 notes", by_words, "s")


def megabytes(home: Home) -> float:
    return sum(psutil.Process(ours.pid).memory_info().rss for ours in processes.running(home)) / 1e6
