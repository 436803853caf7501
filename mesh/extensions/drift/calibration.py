"""Find the anchors that apply to a dialog, and calibrate them for the model."""

import os
import threading
from functools import lru_cache

from mesh.extensions.common.text_vectors import Vectors
from mesh.extensions.drift.anchors import DEFAULT_PACK, Pack, read_pack
from mesh.extensions.drift.examples import read_examples
from mesh.extensions.drift.gauge import Gauge
from mesh.runtime.logs import log_failure
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.settings import Limits

# Enough to calibrate from the cache, which a hook without a sidecar has to do each time.
_FROM_CACHE_SECONDS = 0.3


def anchor_file(workspace: Workspace, dialog: Dialog | None, named: str) -> str:
    """Resolve ``named``, the value of ``drift.anchors``."""
    if not named:
        return DEFAULT_PACK
    is_projects = dialog and "drift.anchors" in workspace.source(dialog.project).values
    folder = dialog.project if dialog and is_projects else workspace.home.root
    return os.path.join(folder, os.path.expanduser(named))


def calibrate(pack: Pack, vectors: Vectors, *, wait: bool = True) -> Gauge | None:
    examples = read_examples()
    found = vectors.of([*pack.texts, *(example.text for example in examples)], wait=wait)
    ordinary = [example.text for example in examples if not example.drifts]
    return Gauge.of(pack, ordinary, found) if found else None


class Calibration:
    """Calibrates in a thread, because no hook can wait for the model."""

    def __init__(self, file: str, vectors: Vectors, limits: Limits) -> None:
        self._file, self.vectors, self._limits = file, vectors, limits
        self._thread: threading.Thread | None = None
        self._gauge: Gauge | None = None
        self.problem: str | None = None

    def begin(self) -> bool:
        """Start, unless that is under way or done, and say whether this call did."""
        if self._gauge or self.problem or (self._thread and self._thread.is_alive()):
            return False
        self._thread = threading.Thread(target=self._run, name="drift", daemon=True)
        self._thread.start()
        return True

    def gauge(self) -> Gauge | None:
        if self.begin() and self._thread:
            self._thread.join(_FROM_CACHE_SECONDS)
        return self._gauge

    def _run(self) -> None:
        try:
            self._gauge = calibrate(read_pack(self._file, self._limits), self.vectors)
        except BadInput as error:
            self.problem = str(error)
        except Exception:
            log_failure(self.vectors.home, "sidecar")


def calibration_of(file: str, vectors: Vectors, limits: Limits) -> Calibration:
    """Return this process's calibration of ``file`` as it is now."""
    try:
        stamp = os.stat(file).st_ctime_ns
    except (OSError, ValueError):
        stamp = None
    return _calibration(file, vectors, limits, stamp)


@lru_cache(maxsize=1)
def _calibration(file: str, vectors: Vectors, limits: Limits, _stamp: int | None) -> Calibration:
    return Calibration(file, vectors, limits)
