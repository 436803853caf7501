"""Checks of what this machine provides: the model, file watching and sockets."""

import contextlib
import os
from collections.abc import Iterator

import psutil

from mesh import processes, wire
from mesh.config import load_settings
from mesh.doctor.findings import Finding
from mesh.embedder.places import read_report
from mesh.home import Home
from mesh.sidecar.watching import POLLING
from scanner.folders import Folder

_CONNECT_SECONDS = 2.0
_RAISE_LIMITS = (
    "Run `sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288`, "
    "then `mesh stop`."
)


def model(home: Home) -> Iterator[Finding]:
    name, report = load_settings(home).recall.model, read_report(home)
    if not name:
        yield Finding("model", "ok", "none is set, so recall matches words only")
    elif report.failed and report.model == name:
        fix = f"Check the network and recall.model in {home.config}, then run `mesh index`."
        yield Finding("model", "problem", f"recall matches words only: {report.reason}", fix)
    elif not _is_on_disk(name):
        yield Finding("model", "warning", f"{name} hasn't been fetched", "Run `mesh index`.")
    else:
        yield Finding("model", "ok", f"{name} is on this machine")


def inotify(home: Home) -> Iterator[Finding]:
    if load_settings(home).watch.poll:
        yield Finding("inotify", "ok", "not used, since watch.poll is set")
    elif cause := _why_polling(home) or _why_no_watch(home):
        yield Finding("inotify", "warning", f"notes are polled, because {cause}", _RAISE_LIMITS)
    else:
        yield Finding("inotify", "ok", "changes to notes are heard at once")


def sockets(home: Home) -> Iterator[Finding]:
    path = home.create().run / f"doctor-{os.getpid()}.sock"
    try:
        with wire.listen(path):
            wire.connect(path, _CONNECT_SECONDS).close()
    except OSError as error:
        fix = "Set MESH_HOME to a folder on a local Unix file system, then run `mesh install`."
        yield Finding("sockets", "problem", f"none can be made in {home.run}: {error}", fix)
        return
    finally:
        path.unlink(missing_ok=True)
    ours = processes.running(home)
    deaf = [process for process in ours if not _is_reachable(home, process)]
    for process in deaf:
        message = f"the {process.role} with pid {process.pid} doesn't answer"
        yield Finding("sockets", "problem", message, "Run `mesh stop`. Sessions start new ones.")
    if not deaf:
        sidecars = sum(process.role == "sidecar" for process in ours)
        yield Finding("sockets", "ok", f"they work; sidecars listening: {sidecars}")


def _is_on_disk(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(os.path.expanduser(name)):
        return True
    repository = name if "/" in name else f"sentence-transformers/{name}"
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    with contextlib.suppress(ValueError):
        weights = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
        return any(isinstance(try_to_load_from_cache(repository, f, cache), str) for f in weights)
    return False


def _why_polling(home: Home) -> str | None:
    """The marker outlives the sidecar that wrote it."""
    with contextlib.suppress(FileNotFoundError):
        if processes.running(home, "sidecar"):
            return (home.run / POLLING).read_text(encoding="utf-8")
    return None


def _why_no_watch(home: Home) -> str | None:
    from mesh.sidecar.observer import Ears

    try:
        Ears(lambda: None).listen_to([Folder(str(home.create().run))])
    except OSError as error:
        return f"inotify failed: {error}"
    return None


def _is_reachable(home: Home, process: processes.Process) -> bool:
    try:
        if process.role == "sidecar":
            wire.connect(home.run / f"sidecar-{process.client_pid}.sock", _CONNECT_SECONDS).close()
        # The kernel accepts connections for a stopped process too.
        return psutil.Process(process.pid).status() != psutil.STATUS_STOPPED
    except (OSError, psutil.Error):
        return not processes.is_alive(process.pid, process.started)
