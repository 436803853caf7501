"""Audit the plan in a hook's request file, and leave what there is to say beside it."""

import contextlib
import json
import sys
from pathlib import Path

from mesh.extensions.audit.plan_audit import audit_plan
from mesh.extensions.audit.report import briefing_of
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.files import write_atomically


def main() -> None:
    home, path, found = Home.locate(), Path(sys.argv[1]), None
    try:
        # A plan without tasks is the session's own business.
        with processes.registered(home, "audit"), contextlib.suppress(BadInput, FileNotFoundError):
            request, workspace = json.loads(path.read_bytes()), Workspace(home)
            if dialog := workspace.state.directory.get(request["dialog"]):
                audit = audit_plan(workspace, dialog, request["plan"], request["file"])
                found = briefing_of(audit, request["file"])
    except Exception:
        log_failure(home, "audit")
    write_atomically(path.with_suffix(".found"), json.dumps(found))
    path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
