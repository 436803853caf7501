"""Checks of what this machine provides: the model, file watching, sockets and a sandbox."""

import contextlib
import os
from collections.abc import Iterator

import psutil

from mesh.embedder import extra
from mesh.embedder.converted import folder_for, read_manifest
from mesh.embedder.model_files import folder_of, has_weights
from mesh.embedder.rerank_client import last_failure
from mesh.embedder.run_files import read_report
from mesh.runtime import processes
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.runtime.sockets import connect, listen
from mesh.settings.config import load_settings
from mesh.sidecar.watch_files import POLLING
from scanner.notes.folders import Folder
from verify.run.sandbox.probe import find_sandbox
from verify.run.sandbox.view import NoSandbox

_CONNECT_SECONDS = 2.0
_RAISE_LIMITS = (
    "Run `sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288`, "
    "then `mesh stop`."
)


def model(home: Home) -> Iterator[Finding]:
    settings, report = load_settings(home).recall, read_report(home)
    name = settings.model
    if not name:
        yield Finding("model", "ok", "none is set, so recall matches words only")
    elif not extra.is_installed():
        message = f"recall matches words only, because {extra.MISSING}"
        yield Finding("model", "warning", message, extra.HOW_TO_INSTALL)
    elif (folder := folder_of(home, name)) and not folder.is_dir():
        fix = f"Correct recall.model in {home.config}."
        yield Finding("model", "problem", f"there is no folder {folder}", fix)
    elif report.failed and report.model == name:
        fix = f"Fix that cause, or change recall.model in {home.config}. Then run `mesh index`."
        yield Finding("model", "problem", f"recall matches words only: {report.reason}", fix)
    elif report.model == name and processes.running(home, "converter") and report.reason:
        fix = "Recall matches words until then. `mesh index` waits for it."
        yield Finding("model", "warning", report.reason, fix)
    else:
        if settings.rerank and (failure := last_failure(home)):
            fix = "Run `mesh index` to try again, or set recall.rerank to false."
            yield Finding("model", "warning", f"searches aren't reranked: {failure}", fix)
        yield _model_files(home, str(folder or name))


def _model_files(home: Home, name: str) -> Finding:
    manifest = read_manifest(folder_for(home, name), name)
    if manifest and not manifest.refusal:
        return Finding("model", "ok", f"{name} is on this machine, converted to int8")
    if not (os.path.isabs(name) or has_weights(name)):
        return Finding("model", "warning", f"{name} hasn't been fetched", "Run `mesh index`.")
    if manifest:
        how = f"runs on torch, in much more memory, because {manifest.refusal}"
        return Finding("model", "ok", f"{name} is on this machine and {how}")
    return Finding("model", "ok", f"{name} is on this machine, and is converted at its next use")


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
        with listen(path):
            connect(path, _CONNECT_SECONDS).close()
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


def sandbox(home: Home) -> Iterator[Finding]:
    wanted = load_settings(home).verify.sandbox
    if wanted == "off":
        yield Finding("sandbox", "ok", 'not used, since verify.sandbox is "off"')
        return
    try:
        found = find_sandbox(os.environ)
    except NoSandbox as error:
        what = "no check can run" if wanted == "always" else "nothing runs unasked"
        fix = f'{error.fix}. Or run checks unconfined: verify.sandbox = "off" in {home.config}.'
        yield Finding("sandbox", "problem", f"{what}: {error}", fix)
    else:
        yield Finding("sandbox", "ok", f"{found.name} confines every run")


def _why_polling(home: Home) -> str | None:
    """Return why the running watcher polls, if it does.

    The marker outlives the sidecar that wrote it.
    """
    with contextlib.suppress(FileNotFoundError):
        if processes.running(home, "sidecar"):
            return (home.run / POLLING).read_text(encoding="utf-8")
    return None


def _why_no_watch(home: Home) -> str | None:
    from mesh.sidecar.file_events import FileEvents

    folder = Folder(str(home.create().run))
    try:
        FileEvents(lambda: None).listen_to([folder])
    except OSError as error:
        return f"inotify failed: {error}"
    return None


def _is_reachable(home: Home, process: processes.Process) -> bool:
    try:
        if process.role == "sidecar":
            connect(home.run / f"sidecar-{process.session}.sock", _CONNECT_SECONDS).close()
        # The kernel accepts connections for a stopped process too.
        return psutil.Process(process.pid).status() != psutil.STATUS_STOPPED
    except (OSError, psutil.Error):
        return not processes.is_alive(process.pid, process.started)
