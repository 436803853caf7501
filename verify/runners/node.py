"""Node and its own test runner. ``probes/node.cjs`` is loaded into every Node process."""

from verify.runners.runner import Runner, Usual, as_paths

RUNNERS = (
    Runner(
        "node",
        for_files=as_paths,
        takes_value="--test-name-pattern --test-skip-pattern --test-concurrency --test-timeout "
        "--test-reporter",
        filters="--test-name-pattern --test-skip-pattern",
        needs="--test",
        usual=(Usual("tests", "node --test", "*.test.*js test/*.*js"),),
        environment={"COREPACK_ENABLE_NETWORK": "0", "COREPACK_ENABLE_AUTO_PIN": "0"},
        inherits="NVM_DIR VOLTA_HOME COREPACK_HOME NODE_EXTRA_CA_CERTS",
        home_folders=".cache/node/corepack",
        relayed='*" --test "*',
        printed_passed=r"^[#ℹ] pass +(\d+)",
        absent=r"Network access disabled by the environment",
    ),
)
