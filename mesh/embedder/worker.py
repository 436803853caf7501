"""The model's process. It serves two lanes: queries, and bulk work that stands still for them."""

import contextlib
import json
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mesh.embedder.model_files import bytes_fetched, folder_of
from mesh.runtime import processes, sockets
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure

if TYPE_CHECKING:
    from mesh.embedder.model import Model

# At the lowest priority the bulk thread could be left holding the GIL that a query needs.
_BULK_NICENESS = 10
_MOST_THREADS = 4
_PROGRESS_SECONDS = 0.5


def main() -> None:
    name, *descriptors = sys.argv[1:]
    queries, bulk = (socket.socket(fileno=int(descriptor)) for descriptor in descriptors)
    home = Home.locate()
    processes.register(home, "model")

    def end_with_the_embedder() -> None:
        os.read(0, 1)
        with contextlib.suppress(OSError):
            processes.unregister(home)
        os._exit(0)

    threading.Thread(target=end_with_the_embedder, daemon=True).start()
    try:
        if (folder := folder_of(home, name)) and not folder.is_dir():
            _say(bulk, error=f"there is no folder {folder}")
        else:
            _load_and_serve(str(folder or name), queries, bulk)
    except ConnectionError:
        pass
    except Exception as error:
        log_failure(home, "model")
        _say(bulk, error=(str(error).strip() or repr(error)).splitlines()[0])
    processes.unregister(home)
    os._exit(0)


def _load_and_serve(name: str, queries: socket.socket, bulk: socket.socket) -> None:
    # Imported only now, so that the process is registered and can be ended during these seconds.
    from mesh.embedder.model import Model

    model = Model(name, lambda: _telling_progress(name, bulk))
    model.encode_queries(["The first call sets up the tokenizer, which must not happen in a race."])
    no_query = threading.Event()
    no_query.set()
    bulk_thread = threading.current_thread()
    model.between_layers(lambda: threading.current_thread() is bulk_thread and no_query.wait())

    def serve_queries() -> None:
        try:
            _serve(model, queries, no_query)
        finally:
            queries.close()

    threading.Thread(target=serve_queries, daemon=True).start()
    if sys.platform == "linux":
        # On Linux a priority belongs to one thread, and to those that it starts afterwards.
        os.nice(_BULK_NICENESS)
    _say(bulk, identity=model.identity)
    _serve(model, bulk, threading.Event())


@contextlib.contextmanager
def _telling_progress(name: str, lane: socket.socket) -> Iterator[None]:
    done, began = threading.Event(), time.time()

    def tell() -> None:
        _say(lane, fetched=bytes_fetched(name, began))
        while not done.wait(_PROGRESS_SECONDS):
            _say(lane, fetched=bytes_fetched(name, began))

    teller = threading.Thread(target=tell, daemon=True)
    teller.start()
    try:
        yield
    finally:
        done.set()
        teller.join()


def _serve(model: "Model", lane: socket.socket, idle: threading.Event) -> None:
    import torch

    # Threads meet at a barrier after each step, so with one on every core a single busy program
    # beside us makes a query ten times slower.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    torch.set_num_threads(max(1, min(cores // 2, _MOST_THREADS)))
    while True:
        request = json.loads(sockets.receive(lane))
        encode = model.encode_passages if request["passages"] else model.encode_queries
        idle.clear()
        try:
            sockets.send(lane, encode(request["texts"]).tobytes())
        finally:
            idle.set()


def _say(lane: socket.socket, **news: object) -> None:
    with contextlib.suppress(OSError):
        sockets.send(lane, json.dumps(news).encode())


if __name__ == "__main__":
    main()
