"""coverage.py, round a runner that counts for itself."""

from verify.runners import python
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "coverage run",
        "-m -a --append --branch -p --parallel-mode --source= --include= --omit= --rcfile= "
        "--concurrency= --context=",
        unwrap=python.runs_module,
        settings=".coveragerc",
    ),
    Runner(
        "coverage report",
        "-m --show-missing --fail-under= --skip-covered --skip-empty --include= --omit= "
        "--rcfile= --precision= --sort=",
    ),
    Runner("coverage combine", "-q --quiet -a --append --keep --rcfile="),
)
