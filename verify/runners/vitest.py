"""vitest. ``probes/node.cjs`` makes it write its JSON report."""

from verify.runners.runner import Runner, as_paths

RUNNERS = (
    Runner(
        "vitest",
        kind="tests",
        for_files=as_paths,
        takes_value="-t --testNamePattern -c --config -r --root --dir --project --reporter --bail "
        "--pool --maxWorkers --environment --testTimeout --exclude",
        filters="-t --testNamePattern --changed --project --exclude",
        subcommands="watch dev init bench list",
        printed_passed=r"^\W*Tests +(?:\d+ \w+ \| )*(\d+) passed",
        absent=r"MISSING DEPENDENCY.*",
        settings="vitest.*.* vite.config.*",
    ),
)
