"""cargo-nextest. ``probes/relay.py`` gives it a configuration that writes JUnit XML."""

from verify.runners import cargo
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "cargo nextest run",
        takes_value=f"{cargo.TAKES_VALUE} -P -E --filterset --retries --run-ignored "
        "--status-level --cargo-profile",
        filters="-p --package --lib --test -E",
        for_files=cargo.for_files,
        relayed='" nextest run "*',
        printed_passed=r"\btests? run: (\d+) passed",
        wrong_command=r"error: no tests to run",
        settings="nextest.toml",
    ),
)
