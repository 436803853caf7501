"""Start our daemons, and keep the register of which ones are alive."""

import contextlib
import fcntl
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from mesh import __version__
from mesh.client.mesh_hook import FOLDER_VARIABLES, is_private
from mesh.runtime.home import Home
from scanner.files import write_atomically


@dataclass(frozen=True, slots=True)
class Process:
    """One of our processes. A pid alone could since have gone to another program."""

    role: str
    pid: int
    started: float
    version: str = __version__
    dialog: str | None = None
    """The id of a sidecar's dialog."""
    client_pid: int | None = None
    folders: tuple[str, ...] = ()
    """The watched folders of a sidecar's project."""
    client: str | None = None
    """The name of a sidecar's session, if that isn't just `client_pid`."""
    namespace: int | None = None
    """The PID namespace in which ``pid`` means this process."""

    @property
    def session(self) -> str:
        return self.client or str(self.client_pid)


def start_time(pid: int) -> float | None:
    """Return when ``pid`` started, in a way that setting the clock doesn't change."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        if sys.platform == "darwin":
            # The public method adds any step that the clock has made since psutil was imported.
            return round(float(process._proc.create_time(monotonic=True)), 2)
        since = psutil.boot_time() if sys.platform == "linux" else 0.0
        return round(process.create_time() - since, 2)
    except (psutil.Error, ValueError, OverflowError):
        return None


def is_alive(pid: int, started: float) -> bool:
    return start_time(pid) == started


def arguments_of(pid: int) -> list[str]:
    try:
        return psutil.Process(pid).cmdline()[1:]
    except psutil.Error:
        return []


def forget_terminal_devices() -> None:
    """Have psutil list the terminals again.

    psutil lists them only once, and then takes a process in a newer terminal to have none.
    """
    with contextlib.suppress(AttributeError):
        sys.modules["psutil._psposix"].get_terminal_map.cache_clear()


def is_walled_off(home: Home) -> bool:
    """Whether we are in a sandbox that hides the sidecars. It would also end what we start."""
    return any(_is_hidden(p) and _is_locked(home, p) for _, p in _entries(home))


def scrubbed(environ: Mapping[str, str], keep: tuple[str, ...] = ()) -> dict[str, str]:
    """Return ``environ`` without session variables and credentials, bar those in ``keep``."""
    return {name: value for name, value in environ.items() if name in keep or not is_private(name)}


def command(module: str, *arguments: str) -> list[str]:
    """Return the argv that runs ``module``, safe from a project's own ``mesh/`` folder."""
    return [sys.executable, "-I", "-X", "utf8", "-m", module, *arguments]


def places(home: Home) -> dict[str, str]:
    return {"MESH_HOME": str(home.root), **home.agent_folders}


def environment(home: Home, keep: tuple[str, ...] = ()) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in FOLDER_VARIABLES}
    return scrubbed(inherited, keep) | places(home)


def spawn(
    home: Home,
    module: str,
    *arguments: str,
    keep: tuple[str, ...] = (),
    lock: int | None = None,
    environ: Mapping[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    """Start a daemon that outlives the caller. Of its descriptors it inherits only ``lock``."""
    return subprocess.Popen(
        command(module, *arguments),
        cwd=home.create().run,
        env=environ or environment(home, keep),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=() if lock is None else (lock,),
        start_new_session=True,
    )


def register(
    home: Home,
    role: str,
    dialog: str | None = None,
    client: str | None = None,
    folders: tuple[str, ...] = (),
) -> None:
    """Enter this process in the register, or bring its entry up to date."""
    pid = os.getpid()
    process = Process(
        role=role,
        pid=pid,
        started=start_time(pid) or 0.0,
        dialog=dialog,
        client_pid=int(client.partition("-")[0]) if client else None,
        folders=folders,
        client=client,
        namespace=_namespace(),
    )
    write_atomically(_entry(home), json.dumps(asdict(process)))


@contextlib.contextmanager
def registered(home: Home, role: str, dialog: str | None = None) -> Iterator[None]:
    """Be in the register for a while, unless this process already is."""
    if _entry(home).exists() and any(process.pid == os.getpid() for process in running(home)):
        yield
        return
    register(home, role, dialog)
    try:
        yield
    finally:
        unregister(home)


def unregister(home: Home) -> None:
    _entry(home).unlink(missing_ok=True)


def _entry(home: Home) -> Path:
    return home.run / f"process-{os.getpid()}.json"


def running(home: Home, role: str | None = None) -> list[Process]:
    """List our live processes, and clear the entries of dead ones."""
    found = []
    for path, process in _entries(home):
        if role not in (None, process.role) or _is_hidden(process):
            continue
        if is_alive(process.pid, process.started):
            found.append(process)
        else:
            with contextlib.suppress(OSError):
                path.unlink()
    return sorted(found, key=lambda process: process.started)


def clear_hidden(home: Home) -> None:
    """Drop the register's entries from other PID namespaces.

    A sidecar is outside any sandbox, so what it can't see is left from an earlier container.
    """
    for path, process in _entries(home):
        if _is_hidden(process):
            path.unlink(missing_ok=True)


def _entries(home: Home) -> Iterator[tuple[Path, Process]]:
    for path in home.run.glob("process-*.json"):
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            entry = json.loads(path.read_bytes())
            known = {name: entry[name] for name in Process.__slots__ if name in entry}
            known["folders"] = tuple(known["folders"])
            yield path, Process(**known)


def _is_hidden(process: Process) -> bool:
    return process.namespace not in (None, _namespace())


def _is_locked(home: Home, process: Process) -> bool:
    """Say whether a sidecar holds its lock, as it does for as long as it lives."""
    try:
        with (home.run / f"sidecar-{process.session}.lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _namespace() -> int | None:
    try:
        return os.stat("/proc/self/ns/pid").st_ino
    except OSError:
        return None


def end(processes: list[Process], patience: float = 2.0) -> None:
    """Ask ``processes`` to end, and kill the ones that don't."""
    handles = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            handle = psutil.Process(process.pid)
            if process.pid != os.getpid() and is_alive(process.pid, process.started):
                handle.terminate()
                handles.append(handle)
    deadline = time.monotonic() + patience
    # psutil.wait_procs would wait out a zombie that nobody reaps, as in a container.
    while handles and time.monotonic() < deadline:
        time.sleep(0.01)
        handles = [handle for handle in handles if start_time(handle.pid) is not None]
    for handle in handles:
        with contextlib.suppress(psutil.Error):
            handle.kill()


def end_all(home: Home) -> int:
    """End all our processes, and any that they started while ending. Return how many."""
    ended: set[int] = set()
    for _ in range(3):
        found = running(home)
        end(found)
        ended |= {process.pid for process in found}
    return len(ended)


def end_frozen(home: Home, role: str | None = None) -> None:
    """Kill our processes that are stopped: they keep their locks and will never answer."""
    for process in running(home, role):
        with contextlib.suppress(psutil.Error):
            handle = psutil.Process(process.pid)
            if handle.status() == psutil.STATUS_STOPPED:
                handle.kill()
