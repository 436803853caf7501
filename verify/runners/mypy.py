"""mypy."""

from verify.runners import python
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "mypy",
        "--strict -p= --package= -m= --module= --config-file= --python-version= --exclude~ "
        "--ignore-missing-imports --no-incremental --pretty --show-error-codes --no-error-summary "
        "--check-untyped-defs --disallow-untyped-defs --explicit-package-bases "
        "--namespace-packages --follow-imports= --warn-unused-ignores --no-color-output",
        kind="types",
        variables=f"{python.VARIABLES} MYPYPATH",
        absent=r'Library stubs not installed for "[\w.]+"',
        settings="mypy.ini .mypy.ini",
    ),
)
