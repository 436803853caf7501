"""Answer one hook event from stdin without a sidecar."""

import os
import sys

from mesh.briefing.mailbox import Mailbox
from mesh.client.mesh_hook import client_of
from mesh.hooks.dispatch import Dispatcher
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.workspace import Workspace

_LOCK_SECONDS = 0.3


def main(is_for_client: bool = False) -> int:
    """Answer the event on stdin.

    Our hook client takes the answer as a sidecar sends it: a status byte, then the text.
    """
    payload, home = sys.stdin.buffer.read(), Home.locate()
    if os.environ.get("MESH_OFF", "0") not in ("", "0"):
        return 0
    try:
        processes.end_frozen(home)
        workspace = Workspace(home, _LOCK_SECONDS)
        client = os.environ.get("MESH_CLIENT") or client_of("claude", payload)
        dispatcher = Dispatcher(workspace, Mailbox(workspace), client, workspace.scan)
        answer = dispatcher.answer(payload, os.environ)
        stream = sys.stderr.buffer if answer.status and not is_for_client else sys.stdout.buffer
        status = bytes([answer.status]) if is_for_client else b""
        stream.write(status + answer.text.encode(errors="replace"))
        stream.flush()
        workspace.record_or_hold(*answer.receipts)
    except Exception:
        log_failure(home, "hook")
        return 0
    return answer.status


if __name__ == "__main__":
    main(is_for_client=True)
