"""Run a worker's set-up or client, and read what it prints as it goes."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_LAST_LINES = 5
_PATIENCE_SECONDS = 1.2


class Child:
    """A process that writes to a file, so that it neither blocks nor dies if we do."""

    def __init__(
        self, argv: Sequence[str], cwd: str, environ: Mapping[str, str], log: Path
    ) -> None:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._offset = output.tell()
            self.process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._log = log
        self._last: deque[str] = deque(maxlen=_LAST_LINES)

    @property
    def last_words(self) -> str:
        status = self.process.returncode
        how = f"signal {-status}" if status < 0 else f"exit {status}"
        return f"{how}, after: {' '.join(self._last)}" if self._last else how

    def new_lines(self) -> Iterator[str]:
        with self._log.open("rb") as file:
            file.seek(self._offset)
            for raw in file:
                if not raw.endswith(b"\n") and self.process.returncode is None:
                    return
                self._offset += len(raw)
                line = raw.decode(errors="replace").strip()
                self._last.extend([line] if line and not line.startswith("{") else [])
                yield line

    def end(self) -> None:
        """End it, and whatever it has left running in its process group."""
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, ending)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_PATIENCE_SECONDS)
