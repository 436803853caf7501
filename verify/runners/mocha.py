"""mocha. ``probes/node.cjs`` counts its events."""

from verify.runners.runner import Runner, as_paths

RUNNERS = (
    Runner(
        "mocha",
        kind="tests",
        for_files=as_paths,
        takes_value="-g --grep -t --timeout -R --reporter --config -r --require",
        filters="-g --grep -f --fgrep",
        subcommands="init",
        printed_passed=r"^ *+(\d+) passing\b",
        wrong_command=r"No test files found",
        settings=".mocharc* mocha.opts",
    ),
)
