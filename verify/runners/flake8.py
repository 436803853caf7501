"""flake8."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "flake8",
        "-q --count --statistics --show-source --select= --ignore= --extend-ignore= --exclude= "
        "--max-line-length= --max-complexity= --config=",
        kind="lint",
        settings=".flake8 setup.cfg",
    ),
)
