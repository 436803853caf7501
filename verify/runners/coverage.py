"""coverage.py, round a runner that counts for itself."""

from verify.runners import python
from verify.runners.runner import Runner, after_run

RUNNERS = (
    Runner(
        "coverage run",
        starts_command=after_run,
        takes_value="--source --include --omit --rcfile --concurrency --context",
        unwrap=python.runs_module,
        settings=".coveragerc",
    ),
    Runner("coverage report"),
    Runner("coverage combine"),
)
