"""AVA. ``probes/node.cjs`` makes it report in TAP."""

from verify.runners.runner import Runner, as_paths

RUNNERS = (
    Runner(
        "ava",
        kind="tests",
        for_files=as_paths,
        takes_value="-m --match -T --timeout -c --concurrency --config",
        filters="-m --match",
        subcommands="debug reset-cache",
        printed_passed=r"^ *+(\d+) tests? passed\b",
        wrong_command=r"Couldn.t find any files to test",
        settings="ava.config.*",
    ),
)
