"""What spoils a trial, whatever the project is like. No further trial is made after one."""

import re
import signal

from verify.explain.finding import Finding, obstacle
from verify.run.plan import Plan
from verify.run.trial import Trial
from verify.runners import timeout

_KILLED = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_DISK_FULL = r"No space left on device|\bENOSPC\b|Disk quota exceeded"


def why_spoiled(trial: Trial, plan: Plan) -> Finding | None:
    if trial.foreign_code:
        return obstacle(
            f"the tests imported {trial.foreign_code} from outside the clean copy. "
            "Install the project with `pip install -e .`, and name no absolute path"
        )
    if not trial.has_failed:
        return None
    if trial.exit_code - 128 in _KILLED or -trial.exit_code in _KILLED:
        return obstacle("killed: a signal ended the run, perhaps for lack of memory. Verify again")
    if trial.exit_code == timeout.EXPIRED and "timeout " in plan.request.command:
        return obstacle("timeout: the command's own time ran out. Give it longer, and verify again")
    errors = "\n".join(error for _, error in trial.failures) or trial.output
    if re.search(_DISK_FULL, errors):
        return obstacle("disk full: free some space and verify again")
    if plan.admitted.is_confined and trial.output.startswith(("bwrap: ", "sandbox-exec: ")):
        said = trial.output.partition("\n")[0][:200]
        return obstacle(f"the sandbox didn't start ({said}). `mesh doctor` checks it")
    return None
