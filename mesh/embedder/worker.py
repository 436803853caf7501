"""The model's process. It has three lanes: queries, bulk work that gives way, and reranking."""

import contextlib
import json
import os
import socket
import sys
import threading
from typing import TYPE_CHECKING

from mesh.embedder.lifetime import end_with_parent
from mesh.embedder.model_files import folder_of
from mesh.embedder.prepare import ConverterKilled, NotPrepared, prepared
from mesh.embedder.progress import Tell, cause_of, telling_download
from mesh.runtime import processes, sockets
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure

if TYPE_CHECKING:
    from recall.encoder import Encoder

# At the lowest priority the bulk thread could be left holding the GIL that a query needs.
_BULK_NICENESS = 10


def main() -> None:
    name, *descriptors = sys.argv[1:]
    queries, bulk, reranking = (socket.socket(fileno=int(descriptor)) for descriptor in descriptors)
    home = Home.locate()
    processes.register(home, "model")
    end_with_parent(home)
    try:
        if (folder := folder_of(home, name)) and not folder.is_dir():
            _say(bulk, error=f"there is no folder {folder}")
        else:
            _load_and_serve(home, str(folder or name), queries, bulk, reranking)
    except (ConnectionError, ConverterKilled):
        # Neither is the model's fault, so the embedder starts us again when it needs us.
        pass
    except NotPrepared as error:
        _say(bulk, error=str(error))
    except Exception as error:
        log_failure(home, "model")
        _say(bulk, error=cause_of(error))
    processes.unregister(home)
    os._exit(0)


def _load(home: Home, name: str, tell: Tell, no_query: threading.Event) -> "Encoder":
    folder, manifest = prepared(home, "embedder", name, tell)
    if not manifest.refusal:
        from mesh.embedder.light_model import LightModel

        return LightModel(folder, manifest)

    from mesh.embedder.model import Model

    model = Model(name, lambda: telling_download(name, tell))
    # On torch the two lanes would take turns at the GIL, so bulk work stands still for a query.
    bulk_thread = threading.current_thread()
    model.between_layers(lambda: threading.current_thread() is bulk_thread and no_query.wait())
    return model


def _load_and_serve(
    home: Home, name: str, queries: socket.socket, bulk: socket.socket, reranking: socket.socket
) -> None:
    no_query = threading.Event()
    no_query.set()
    model = _load(home, name, lambda progress: _say(bulk, progress=progress), no_query)

    threading.Thread(target=_serve, args=(model, queries, no_query), daemon=True).start()
    threading.Thread(target=_serve_reranking, args=(home, reranking), daemon=True).start()
    if sys.platform == "linux":
        # On Linux a priority belongs to one thread, and to those that it starts afterwards.
        os.nice(_BULK_NICENESS)
    _say(bulk, identity=model.identity)
    _serve(model, bulk, threading.Event())


def _serve(model: "Encoder", lane: socket.socket, idle: threading.Event) -> None:
    with lane:
        while True:
            request = json.loads(sockets.receive(lane))
            encode = model.encode_passages if request["passages"] else model.encode_queries
            idle.clear()
            try:
                sockets.send(lane, encode(request["texts"]).tobytes())
            finally:
                idle.set()


def _serve_reranking(home: Home, lane: socket.socket) -> None:
    from mesh.embedder.reranker import Reranker

    reranker = Reranker(home)
    with lane:
        while True:
            request = json.loads(sockets.receive(lane))
            _say(lane, **reranker.answer(request["query"], request["notes"]))


def _say(lane: socket.socket, **news: object) -> None:
    with contextlib.suppress(OSError):
        sockets.send(lane, json.dumps(news).encode())


if __name__ == "__main__":
    main()
