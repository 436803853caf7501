"""bun, as a test runner and as a package manager."""

from verify.runners import node, package_json
from verify.runners.runner import Runner, launches

RUNNERS = (
    Runner(
        "bun test",
        "-t~ --test-name-pattern~ --timeout= --bail? --coverage --preload= --todo --only "
        "--rerun-each= --concurrent --randomize --seed=",
        variables=node.VARIABLES,
        added_flags="--reporter=junit --reporter-outfile={report}.xml",
        printed_passed=r"^ *+(\d+) pass$",
        settings="bunfig.toml",
        filters="-t --test-name-pattern",
    ),
    Runner(
        "bun",
        "--silent -b --bun -F~ --filter~ --cwd= --if-present",
        variables=node.VARIABLES,
        subcommands="ci build",
        unwrap=package_json.runs_script,
        manifest="package.json",
        inherits="BUN_INSTALL",
        wrong_command=r'Script not found "\S+"',
    ),
    Runner("bunx", "--bun --no-install", unwrap=launches),
)
