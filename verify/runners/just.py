"""just."""

from verify.runners.runner import Runner, runs_tasks

RUNNERS = (
    Runner(
        "just",
        takes_value="-f --justfile -d --working-directory",
        unwrap=runs_tasks,
        manifest="justfile Justfile .justfile",
        wrong_command=r"[Jj]ustfile does not contain recipes? .*",
        settings="justfile Justfile",
    ),
)
