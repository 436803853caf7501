"""coverage.py, round a runner that counts for itself."""

from verify.runners import python
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "coverage run",
        takes_value="--source --include --omit --rcfile --concurrency --context",
        unwrap=python.runs_module,
        settings=".coveragerc",
    ),
    Runner("coverage report"),
    Runner("coverage combine"),
)
