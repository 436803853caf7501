"""jest. ``probes/node.cjs`` makes it write its JSON report."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "jest",
        "--ci --silent --verbose -i --runInBand -w= --maxWorkers= -t~ --testNamePattern~ -b "
        "--bail? -c= --config= --coverage? --no-coverage --no-cache --colors --no-colors "
        "--testPathPattern~ --testPathPatterns~ --testPathIgnorePatterns~ --runTestsByPath "
        "--selectProjects= --forceExit --detectOpenHandles --passWithNoTests --testTimeout= "
        "--env= --no-watchman --watchAll=false --watch=false",
        kind="tests",
        variables=node.VARIABLES,
        printed_passed=r"^\W*Tests: +(?:\d+ \w+, )*(\d+) passed",
        settings="jest.*.* setupTests.* babel.config.* .babelrc*",
        filters="-t --testNamePattern --testPathPattern --testPathPatterns "
        "--onlyChanged --selectProjects",
    ),
)
