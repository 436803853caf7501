"""just."""

from verify.runners.runner import Runner, runs_tasks
from verify.runners.tasks import by_own_tasks

RUNNERS = (
    Runner(
        "just",
        checks=by_own_tasks,
        takes_value="-f --justfile -d --working-directory",
        unwrap=runs_tasks,
        manifest="justfile Justfile .justfile",
        wrong_command=r"[Jj]ustfile does not contain recipes? .*",
        settings="justfile Justfile",
    ),
)
