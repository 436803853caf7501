"""Node and its own test runner. ``probes/node.cjs`` is loaded into every Node process."""

from verify.runners.runner import Runner

VARIABLES = "NODE_ENV NODE_NO_WARNINGS"

RUNNERS = (
    Runner(
        "node",
        "--test --test-name-pattern~ --test-skip-pattern~ --test-concurrency= --test-timeout= "
        "--test-reporter= --test-force-exit --experimental-test-coverage --no-warnings "
        "--experimental-strip-types --experimental-vm-modules --enable-source-maps",
        variables=VARIABLES,
        needs="--test",
        environment={"COREPACK_ENABLE_NETWORK": "0", "COREPACK_ENABLE_AUTO_PIN": "0"},
        inherits="NVM_DIR VOLTA_HOME COREPACK_HOME NODE_EXTRA_CA_CERTS",
        home_folders=".cache/node/corepack",
        relayed='*" --test "*',
        printed_passed=r"^[#ℹ] pass +(\d+)",
        absent=r"Network access disabled by the environment",
        filters="--test-name-pattern --test-skip-pattern",
    ),
)
