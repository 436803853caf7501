"""vitest. ``probes/node.cjs`` makes it write its JSON report."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "vitest",
        "--run --silent? -t~ --testNamePattern~ -c= --config= -r= --root= --dir= --project= "
        "--reporter= --coverage? --no-coverage --bail= --pool= --maxWorkers= --environment= "
        "--globals --no-color --no-file-parallelism --passWithNoTests --testTimeout= --exclude= "
        "--typecheck --watch=false --no-watch",
        kind="tests",
        variables=node.VARIABLES,
        subcommands="watch dev init bench list",
        printed_passed=r"^\W*Tests +(?:\d+ \w+ \| )*(\d+) passed",
        absent=r"MISSING DEPENDENCY.*",
        settings="vitest.*.* vite.config.*",
        filters="-t --testNamePattern --changed --project --exclude",
    ),
)
