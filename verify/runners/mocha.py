"""mocha. ``probes/node.cjs`` counts its events."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "mocha",
        "--recursive --exit -b --bail -g~ --grep~ -t= --timeout= -R= --reporter= --config= "
        "--check-leaks -r= --require=",
        kind="tests",
        variables=node.VARIABLES,
        subcommands="init",
        printed_passed=r"^ *+(\d+) passing\b",
        wrong_command=r"No test files found",
        settings=".mocharc* mocha.opts",
        filters="-g --grep -f --fgrep",
    ),
)
