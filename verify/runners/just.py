"""just."""

from verify.runners.runner import Runner, runs_tasks

RUNNERS = (
    Runner(
        "just",
        "-q --quiet -f= --justfile= -d= --working-directory=",
        unwrap=runs_tasks,
        manifest="justfile Justfile .justfile",
        misfit=r"[Jj]ustfile does not contain recipes? .*",
    ),
)
