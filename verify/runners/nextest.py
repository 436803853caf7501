"""cargo-nextest. ``probes/relay.py`` gives it a configuration that writes JUnit XML."""

from verify.runners import cargo
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "cargo nextest run",
        f"{cargo.FLAGS} -P= -E~ --filterset~ --no-fail-fast --fail-fast --no-capture --nocapture "
        "--test-threads= --retries= --run-ignored= --status-level= --cargo-profile=",
        variables=cargo.VARIABLES,
        relayed='" nextest run "*',
        printed_passed=r"\btests? run: (\d+) passed",
        wrong_command=r"error: no tests to run",
        settings="nextest.toml",
        filters="-p --package --lib --test -E",
    ),
)
