"""What a model's processes say while it isn't ready."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from mesh.embedder.model_files import bytes_fetched

Tell = Callable[[str], None]
"""Takes the end of a sentence that begins "the model is"."""

_PROGRESS_SECONDS = 0.5


@contextlib.contextmanager
def telling_download(name: str, tell: Tell) -> Iterator[None]:
    done, began = threading.Event(), time.time()

    def keep_telling() -> None:
        while True:
            tell(f"being downloaded: {bytes_fetched(name, began) / 1e6:,.0f} MB so far")
            if done.wait(_PROGRESS_SECONDS):
                return

    teller = threading.Thread(target=keep_telling, daemon=True)
    teller.start()
    try:
        yield
    finally:
        done.set()
        teller.join()


def cause_of(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[0]
