"""Run the embedder, unless one is running."""

import os
import signal
import sys
from contextlib import closing

from mesh.embedder import extra
from mesh.embedder.run_files import Report, write_report
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.settings.config import load_settings
from recall.index import TextIndex
from scanner.errors import Busy
from scanner.files import locked

# A predecessor that has just been told to go may still hold the lock.
_HANDOVER_SECONDS = 1.0


def main() -> None:
    home = Home.locate()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with (
            locked(home.run / "embedder.lock", _HANDOVER_SECONDS),
            processes.registered(home, "embedder"),
        ):
            if not extra.is_installed():
                _index_words(home)
                return
            succeed = _serve(home)
        if succeed:
            processes.spawn(home, "mesh.embedder")
    except Busy:
        pass
    except Exception as error:
        log_failure(home, "embedder")
        _report_failure(home, error)
    finally:
        # The indexer may be inside SQLite or FAISS, and all that it has done is already stored.
        os._exit(0)


def _serve(home: Home) -> bool:
    # Our searches are too short to share out, and idle workers would spin while the model encodes.
    inherited = dict(os.environ)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from mesh.embedder.server import Server

    os.environ.clear()
    os.environ.update(inherited)
    return Server(home).serve()


def _index_words(home: Home) -> None:
    """Work off the notes that were too many for a prompt to index."""
    with closing(TextIndex(home.cache)) as index:
        while index.advance():
            pass


def _report_failure(home: Home, error: Exception) -> None:
    reason = f"the embedder failed ({error!r}). The trace is in {home.logs / 'embedder.log'}"
    write_report(home, Report(load_settings(home).recall.model, reason, failed=True))


if __name__ == "__main__":
    main()
