"""Forward one hook event to the session's sidecar, and print its answer.

This runs on every prompt and tool call under ``python -I -S``, so it imports almost nothing and
never parses the event. Whatever goes wrong, it exits 0 in silence: status 2 would block the user.
"""

import _socket
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

_HERE = os.path.dirname(__file__)
_FORWARDED = (
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PROJECT_DIR",
    "MESH_DIALOG",
    "MESH_GATE",
    "PATH",
    "VIRTUAL_ENV",
)
FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
STOPPED_BY_STATUS = ("TeammateIdle", "TaskCompleted")
"""The events that only exit status 2 can send back."""
MORE_TIME = b"\3"
"""The sidecar sends this while it reads a large checkout to judge a claim."""
_SESSION_VARIABLES = ("CLAUDE", "ANTHROPIC", "CODEX", "OPENAI", "GEMINI", "AI_AGENT", "MESH_DIALOG")
_CREDENTIALS = {"KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIALS"}
_SECONDS = 1.85
_SECONDS_AT_START = 5.0
_SECONDS_WHEN_ASKED = 8.0
_SHARE_OF_SIDECAR = 0.6


def main(event: str, home: str, agent: str = "claude") -> None:
    status = 0
    try:
        payload = sys.stdin.buffer.read()
        is_off = os.environ.get("MESH_OFF", "0") not in ("", "0")
        if not is_off and payload.lstrip()[:1] == b"{":
            home = os.path.abspath(os.path.expanduser(os.environ.get("MESH_HOME") or home))
            status = _forward(event, home, payload, agent)
    except BaseException as error:
        _log(home, f"{event}: {error!r}")
    os._exit(status)


def client_of(agent: str, payload: bytes) -> str:
    """Name the session by its process, and by its id too where sessions share a process."""
    if agent == "claude":
        return str(int(os.environ.get("CLAUDE_PID") or os.getppid()))
    if agent != "codex":
        return str(os.getppid())
    session = payload.partition(b'"session_id"')[2].split(b'"', 2)[1]
    return f"{os.getppid()}-{int.from_bytes(session[:200]) % (2**61 - 1):x}"


def _forward(event: str, home: str, payload: bytes, agent: str) -> int:
    began, allowed = time.monotonic(), _SECONDS_AT_START if event == "SessionStart" else _SECONDS
    client = client_of(agent, payload)
    forwarded = {name: os.environ[name] for name in _FORWARDED if name in os.environ}
    forwarded["MESH_AGENT"] = agent
    variables = [f"{name}={value}" for name, value in forwarded.items()]
    request = _framed(os.fsencode("\0".join([_HERE, *variables]))) + _framed(payload)
    try:
        _enter(home)
        if event == "SessionEnd" and not os.path.exists(f"session-{client}.json"):
            return 0
        for last_try in (False, True):
            try:
                return _ask(event, home, client, request, began + allowed * _SHARE_OF_SIDECAR)
            except ConnectionError:
                # It was killed, or it is leaving because we are of a newer installation.
                if last_try:
                    raise
    except OSError as error:
        _log(home, f"{event}: no answer from the sidecar: {error!r}")
    if event in ("PreToolUse", "BeforeTool") and (denial := _denial(home, payload, agent)):
        return _print(event, 0, denial)
    forwarded["MESH_CLIENT"] = client
    answer = _without_sidecar(event, home, forwarded, payload, began + allowed)
    if not answer and (event, agent) == ("SessionStart", "claude"):
        answer = b"\0" + _least_start(home, client)
    return _print(event, answer[0], answer[1:]) if answer else 0


def _enter(home: str) -> None:
    """Work from the sockets' folder, since their full paths may be too long for an address."""
    if not os.path.isdir(f"{home}/run"):
        for folder in (home, f"{home}/run", f"{home}/logs"):
            os.makedirs(folder, 0o700, exist_ok=True)
    os.chdir(f"{home}/run")


def _ask(event: str, home: str, client: str, request: bytes, deadline: float) -> int:
    began, connection = time.monotonic(), _connect(home, client, deadline)
    try:
        connection.sendall(request)
        while (answer := _receive(connection, deadline)) == MORE_TIME:
            deadline = began + _SECONDS_WHEN_ASKED
        if answer[0] == 1:
            raise OSError("it failed; see sidecar.log")
        status = _print(event, answer[0], answer[1:])
        # Only now does the mail count as shown. Without this byte it is sent again.
        try:  # noqa: SIM105 - contextlib is too slow to import
            connection.send(b"k")
        except OSError:
            pass  # The sidecar waits for it only after sending mail.
        return status
    finally:
        connection.close()


def _receive(connection: _socket.socket, deadline: float) -> bytes:
    data, size = b"", 4
    while len(data) < size:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        part = connection.recv(size - len(data))
        if not part:
            raise ConnectionResetError("the sidecar closed the connection")
        data += part
        if len(data) == 4:
            size += int.from_bytes(data)
    return data[4:]


def _connect(home: str, client: str, deadline: float) -> _socket.socket:
    sidecar = None
    while True:
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if connection.connect_ex(f"sidecar-{client}.sock") == 0:
            return connection
        connection.close()
        sidecar = sidecar or _start_sidecar(home, client)
        if time.monotonic() > deadline or (sidecar and sidecar.poll() is not None):
            raise TimeoutError("the sidecar did not start")
        time.sleep(0.004)


def _start_sidecar(home: str, client: str) -> "Popen[bytes] | None":
    """Start it unless its lock is taken. It inherits the lock, so racing starts leave one."""
    import fcntl
    import subprocess

    lock = os.open(f"sidecar-{client}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return subprocess.Popen(
            _python("mesh.sidecar", client),
            env=_environment(home),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=(lock,),
            start_new_session=True,
        )
    except BlockingIOError:
        return None
    finally:
        os.close(lock)


def _denial(home: str, payload: bytes, agent: str) -> bytes:
    """Apply the deny rules in this process, and return the reply if they deny the call.

    Deny rules can't wait for a child that may be too slow, or as broken as the sidecar.
    """
    try:
        sys.path.append(_HERE)
        return bytes(__import__("mesh_tools").denial(home, payload, os.environ, agent))
    except Exception as error:
        _log(home, f"PreToolUse: can't apply the deny rules: {error!r}")
        return b""


def _without_sidecar(
    event: str, home: str, forwarded: dict[str, str], payload: bytes, deadline: float
) -> bytes:
    import subprocess

    try:
        return subprocess.run(
            _python("mesh.hooks"),
            input=payload,
            env=_environment(home) | forwarded,
            capture_output=True,
            timeout=max(deadline - time.monotonic(), 0.001),
            check=False,
        ).stdout
    except subprocess.TimeoutExpired as late:
        _log(home, f"{event}: no answer in time")
        return late.stdout or b""


def _least_start(home: str, client: str) -> bytes:
    """Do what is possible only as a session starts. Its next prompt brings all the rest."""
    import json
    import shlex

    if path := os.environ.get("CLAUDE_ENV_FILE"):
        with open(path, "a", encoding="utf-8", errors="surrogateescape") as file:
            file.write(f'export PATH={shlex.quote(home)}/bin:"$PATH"\n')
    bell = f"{os.path.realpath(home)}/run/bell-{client}"
    output = {"hookEventName": "SessionStart", "watchPaths": [bell]}
    return json.dumps({"hookSpecificOutput": output}).encode()


def _print(event: str, status: int, text: bytes) -> int:
    speaks_up = status == 2 and event in ("FileChanged", *STOPPED_BY_STATUS)
    if speaks_up or status == 0:
        stream = sys.stderr.buffer if speaks_up else sys.stdout.buffer
        stream.write(text)
        stream.flush()
    return 2 if speaks_up else 0


def _framed(message: bytes) -> bytes:
    return len(message).to_bytes(4) + message


def _python(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-I", "-X", "utf8", "-m", module, *arguments]


def is_private(name: str) -> bool:
    """Whether a daemon must not inherit this variable: it is a session's, or a credential."""
    if name.startswith(("HF_", "GIT_CONFIG_", *FOLDER_VARIABLES)):
        return False
    return name.startswith(_SESSION_VARIABLES) or not _CREDENTIALS.isdisjoint(name.split("_"))


def _environment(home: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not is_private(name)}
    return kept | {"MESH_HOME": home}


def _log(home: str, message: str) -> None:
    try:
        path = f"{home}/logs/hook.log"
        mode = "w" if os.path.exists(path) and os.path.getsize(path) > 512 * 1024 else "a"
        with open(path, mode, encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {message}\n")
    except OSError:
        return
