"""bun, as a test runner and as a package manager."""

from verify.runners import package_json
from verify.runners.runner import Runner, after_run, always, launches

RUNNERS = (
    Runner(
        "bun test",
        takes_value="-t --test-name-pattern --timeout --preload --rerun-each --seed",
        filters="-t --test-name-pattern",
        added_flags="--reporter=junit --reporter-outfile={report}.xml",
        printed_passed=r"^ *+(\d+) pass$",
        settings="bunfig.toml",
    ),
    Runner(
        "bun",
        checks=package_json.checks,
        starts_command=after_run,
        starts_installed_programs=True,
        takes_value="-F --filter --cwd",
        subcommands="ci build",
        unwrap=package_json.runs_script,
        manifest="package.json",
        inherits="BUN_INSTALL",
        wrong_command=r'Script not found "\S+"',
    ),
    Runner("bunx", starts_command=always, unwrap=launches),
)
