"""The converter's process. It reports on its standard output, one JSON object a line."""

import json
import os
import shutil
import sys
from pathlib import Path

from mesh.embedder.converted import write_manifest
from mesh.embedder.lifetime import end_with_parent
from mesh.embedder.progress import Tell, cause_of
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure


def main() -> None:
    purpose, name, folder = sys.argv[1:]
    home = Home.locate()
    processes.register(home, "converter")
    end_with_parent(home)
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8")
    # What a library prints must not be read as a report.
    os.dup2(2, 1)

    def say(**news: str) -> None:
        print(json.dumps(news), file=reports, flush=True)

    try:
        _convert(purpose, name, Path(folder), lambda progress: say(progress=progress))
    except Exception as error:
        # To go without the reranker, as on a machine with no network, is no fault.
        if purpose == "embedder":
            log_failure(home, "model")
        say(error=cause_of(error))
    finally:
        processes.unregister(home)
        os._exit(0)


def _convert(purpose: str, name: str, folder: Path, tell: Tell) -> None:
    tell("being converted: step 1 of 3, reading it")
    # Imported only now, so that the process is registered and can be ended during these seconds.
    from mesh.embedder.conversion.convert import CONVERTERS

    # Another process may have the old files open, so they are unlinked and not overwritten.
    shutil.rmtree(folder, ignore_errors=True)
    try:
        write_manifest(folder, name, CONVERTERS[purpose](name, folder, tell))
    except FileNotFoundError as error:
        # If the cache was deleted under us, the parent finds no manifest and starts again.
        is_ours = error.filename and Path(error.filename).is_relative_to(folder)
        if not is_ours:
            raise


if __name__ == "__main__":
    main()
