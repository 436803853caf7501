"""A command's use of the reranker. Recall works without it, so no failure here stops a search."""

import contextlib
import time
from pathlib import Path

from mesh.embedder.extra import why_no_model
from mesh.embedder.link import Link
from mesh.embedder.model_files import RERANKER, folder_of, has_weights
from mesh.embedder.wait import Progress
from mesh.runtime.home import Home
from recall.query import text_to_encode
from recall.rerank import Judge, is_english
from recall.settings import RecallSettings
from scanner.files import write_atomically

_ANSWER_SECONDS = 30.0
_LOADING_SECONDS = 90.0
# Without a network each try would cost a search several seconds.
_RETRY_SECONDS = 3600.0


def judge_for(home: Home, settings: RecallSettings, query: str, progress: Progress) -> Judge | None:
    text = text_to_encode(query)
    if not (_is_wanted(home, settings) and is_english(text)) or _failed_lately(home):
        return None
    return lambda notes: _ask(home, text, notes, progress, _LOADING_SECONDS)


def prepare(home: Home, settings: RecallSettings, progress: Progress) -> str | None:
    """Have the reranker fetched and converted now, or return why it can't be."""
    if not _is_wanted(home, settings):
        return None
    _ask(home, "", [], progress, float("inf"))
    return last_failure(home)


def last_failure(home: Home) -> str | None:
    try:
        return _marker(home).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def _is_wanted(home: Home, settings: RecallSettings) -> bool:
    if not settings.rerank or why_no_model(settings):
        return False
    # Whoever keeps the model in a folder doesn't expect us to go to the hub.
    return folder_of(home, settings.model) is None or has_weights(RERANKER)


def _ask(
    home: Home, query: str, notes: list[list[str]], progress: Progress, patience: float
) -> list[float]:
    request = {"ask": "rerank", "query": query, "notes": notes}
    deadline = time.monotonic() + patience
    while "progress" in (reply := Link(home, None, _ANSWER_SECONDS, request).reply()):
        progress(reply["progress"])
        if time.monotonic() > deadline:
            reply = {"failure": f"after {patience:g} s {reply['progress']}"}
            break
    with contextlib.suppress(OSError):
        if "failure" in reply:
            write_atomically(_marker(home), reply["failure"])
        elif "logits" in reply:
            _marker(home).unlink(missing_ok=True)
    return list(reply.get("logits", []))


def _failed_lately(home: Home) -> bool:
    try:
        return abs(time.time() - _marker(home).stat().st_mtime) < _RETRY_SECONDS
    except OSError:
        return False


def _marker(home: Home) -> Path:
    return home.run / "reranker.failed"
