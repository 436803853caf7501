"""The embedder's hold on the model's process: start it on demand, talk to it, let it go."""

import json
import socket
import subprocess
import threading
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from mesh.runtime import processes, sockets
from mesh.runtime.home import Home
from recall.encoder import Vectors

_QUIET = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_RETRY_SECONDS = 600.0
_MOST_DEATHS = 3
_QUERIES, _BULK, _RERANKING = range(3)


class Unavailable(Exception):
    """The model can't encode now. `Child.reason` says why."""


class _Lane:
    def __init__(self) -> None:
        self.ours, self.theirs = socket.socketpair()
        self.lock = threading.Lock()


class Child:
    """A `recall.encoder.Encoder` whose work gives way to `encode_now`."""

    def __init__(self, home: Home, name: str) -> None:
        self._home, self._name = home, name
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._lanes: tuple[_Lane, ...] | None = None
        self._deaths = 0
        self._used = time.monotonic()
        self.identity = ""
        self.failed_at: float | None = None
        self.reason: str | None = "the model is loading"
        """Why it can't encode now."""

    def load(self, retry_after: float = _RETRY_SECONDS) -> None:
        """Start loading, unless that is under way, done, or failed a short while ago."""
        with self._lock:
            self._used = now = time.monotonic()
            if self._process or (self.failed_at and now - self.failed_at < retry_after):
                return
            lanes = _Lane(), _Lane(), _Lane()
            descriptors = [lane.theirs.fileno() for lane in lanes]
            self._process = subprocess.Popen(
                processes.command("mesh.embedder.worker", self._name, *map(str, descriptors)),
                env=processes.environment(self._home) | _QUIET,
                stdin=subprocess.PIPE,
                pass_fds=descriptors,
            )
            self.failed_at, self.reason = None, "the model is loading"
            for lane in lanes:
                lane.theirs.close()
            threading.Thread(target=self._attend, args=(self._process, lanes), daemon=True).start()

    def unload(self, idle_for: float = 0.0) -> None:
        with self._lock:
            loading = idle_for and self._lanes is None
            if self._process and not loading and time.monotonic() - self._used >= idle_for:
                process, self._process, self._lanes = self._process, None, None
                self.reason = "the model was unloaded while idle; the next prompt loads it"
                process.kill()

    def encode_now(self, texts: Sequence[str], patience: float) -> Vectors:
        return self._encode(_QUERIES, texts, False, patience)

    def encode_queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode(_BULK, texts, False, -1)

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        return self._encode(_BULK, texts, True, -1)

    def rerank(self, query: str, notes: list[list[str]], patience: float) -> dict[str, Any]:
        return dict(json.loads(self._ask(_RERANKING, {"query": query, "notes": notes}, patience)))

    def _encode(
        self, number: int, texts: Sequence[str], passages: bool, patience: float
    ) -> Vectors:
        reply = self._ask(number, {"texts": list(texts), "passages": passages}, patience)
        return np.frombuffer(reply, np.float32).reshape(len(texts), -1)

    def _ask(self, number: int, request: dict[str, Any], patience: float) -> bytes:
        self.load()
        lanes = self._lanes
        if lanes is None or not lanes[number].lock.acquire(timeout=patience):
            raise Unavailable
        lane = lanes[number]
        try:
            sockets.send(lane.ours, json.dumps(request).encode())
            return sockets.receive(lane.ours)
        except OSError:
            if process := self._lanes is lanes and self._process:
                process.kill()
            raise Unavailable from None
        finally:
            lane.lock.release()

    def _attend(self, process: subprocess.Popen[bytes], lanes: tuple[_Lane, ...]) -> None:
        """Follow one process from its start to its end."""
        error, ready_at = self._await_ready(process, lanes), time.monotonic()
        process.wait()
        with self._lock:
            if self._process is process:
                self._process = self._lanes = None
                lasted = self.reason is None and time.monotonic() - ready_at > 1
                self._deaths = 0 if lasted else self._deaths + 1
                self.reason = "the model's process ended; the next prompt starts it again"
                if error or self._deaths >= _MOST_DEATHS:
                    self.failed_at = time.monotonic()
                    self.reason = (
                        f"can't load the model {self._name} ({error or 'its process keeps ending'})"
                        ". Check recall.model and the network, then run `mesh index`"
                    )
        assert process.stdin
        process.stdin.close()
        for lane in lanes:
            with lane.lock:
                lane.ours.close()

    def _await_ready(self, process: subprocess.Popen[bytes], lanes: tuple[_Lane, ...]) -> str:
        """Return the cause if the model could not be loaded."""
        try:
            while "progress" in (news := json.loads(sockets.receive(lanes[_BULK].ours))):
                self.reason = f"the model is {news['progress']}"
        except OSError:
            return ""
        with self._lock:
            if self._process is process and "identity" in news:
                self.identity, self._lanes, self.reason = news["identity"], lanes, None
                self._used = time.monotonic()
        return str(news.get("error", ""))
