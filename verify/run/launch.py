"""Start one program in a copy, confined if it should be, within the run's time limit."""

import math
import os
import shlex
import time
from collections.abc import Mapping
from pathlib import Path

from scanner.errors import BadInput
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.shims import write_script
from verify.run.copy.siblings import credentials_of
from verify.run.plan import Plan
from verify.run.process import run_to_end
from verify.run.results.printed import plain
from verify.run.sandbox.copy_view import view_of_copy
from verify.run.sandbox.toolchains import toolchain_folders

# However little is kept, the cause is looked for in this much.
_LEAST_READ = 256 * 1024


class TimedOut(BadInput):
    def __init__(self, limit: float, output: str) -> None:
        super().__init__(
            f"timeout after {limit:g} s: name fewer tests, or raise limits.run_seconds"
        )
        self.output = output


class Launcher:
    """Starts programs in one copy. ``needed`` are the folders outside that the copy refers to."""

    def __init__(self, plan: Plan, copy: CleanCopy, needed: set[Path]) -> None:
        config = plan.config
        self._copy = copy
        self._limits = config.limits
        self._sandbox = plan.admitted.sandbox
        self._own_folders = [copy.root, copy.reports, copy.shims, copy.home, copy.temporary]
        if self._sandbox:
            shown = toolchain_folders(plan.variables, needed, copy)
            private = (*config.private, config.scratch.parent, *credentials_of(plan.siblings))
            self._view = view_of_copy(copy, shown, private, plan.variables, config.settings.network)
            self._sandbox.prepare(self._view)
        experiment = plan.request.experiment
        self._longest = min(
            config.limits.run_seconds, (experiment and experiment.seconds) or math.inf
        )
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)

    def run(
        self, argv: list[str], cwd: Path, env: Mapping[str, str], label: str, is_confined: bool
    ) -> tuple[int, str]:
        """Run ``argv``, confined if there is a sandbox, and return its exit status and output."""
        sandbox = self._sandbox if is_confined else None
        if sandbox:
            start = sandbox.around(self._view, self._script(argv, cwd, self._confined(env)))
        else:
            start = self._script(argv, cwd, env)
        deadline = self._started + self._longest
        ended = run_to_end(start, label, deadline, max(self._limits.output_bytes, _LEAST_READ))
        self._require_own_folders()
        output = plain(ended.output).replace(f"{self._copy.root}/", "")
        if ended.code is None:
            raise TimedOut(self._longest, output)
        return ended.code, output

    def _confined(self, env: Mapping[str, str]) -> dict[str, str]:
        assert self._sandbox
        kept = {name: value for name, value in env.items() if name not in self._view.unset}
        return kept | self._sandbox.variables(self._view)

    def _script(self, argv: list[str], cwd: Path, env: Mapping[str, str]) -> list[str]:
        """Write a script that starts ``argv``, and return the command that runs it.

        It sets the variables only inside the sandbox, since some make any program load code.
        """
        script = self._copy.shims / "mesh-start"
        names = [name for name in env if name.isascii() and name.isidentifier()]
        lines = [f"export {name}={shlex.quote(env[name])}" for name in names]
        write_script(script, [f"cd {shlex.quote(str(cwd))}", *lines, f"exec {shlex.join(argv)}"])
        return ["/usr/bin/env", "-i", "/bin/sh", "-e", str(script)]

    def _require_own_folders(self) -> None:
        """Raise `BadInput` if the run has replaced one of our folders.

        Through a link in the place of one, we or the next step would write outside the copy.
        """
        for folder in self._own_folders:
            if os.path.realpath(folder) != str(folder) or not folder.is_dir():
                name = self._copy.name_of(folder)
                raise BadInput(f"the run replaced our folder {name}. Keep it inside the project")
