"""jest. ``probes/node.cjs`` makes it write its JSON report."""

from verify.runners.runner import Runner, as_paths

RUNNERS = (
    Runner(
        "jest",
        kind="tests",
        for_files=as_paths,
        takes_value="-w --maxWorkers -t --testNamePattern -c --config --testPathPattern "
        "--testPathPatterns --testPathIgnorePatterns --selectProjects --testTimeout --env",
        filters="-t --testNamePattern --testPathPattern --testPathPatterns "
        "--onlyChanged --selectProjects",
        printed_passed=r"^\W*Tests: +(?:\d+ \w+, )*(\d+) passed",
        settings="jest.*.* setupTests.* babel.config.* .babelrc*",
    ),
)
