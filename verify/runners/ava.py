"""AVA. ``probes/node.cjs`` makes it report in TAP."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "ava",
        "-m~ --match~ -s --serial -v --verbose -t --tap -T= --timeout= -c= --concurrency= "
        "--fail-fast --config= --no-worker-threads",
        kind="tests",
        variables=node.VARIABLES,
        subcommands="debug reset-cache",
        printed_passed=r"^ *+(\d+) tests? passed\b",
        wrong_command=r"Couldn.t find any files to test",
        settings="ava.config.*",
        filters="-m --match",
    ),
)
