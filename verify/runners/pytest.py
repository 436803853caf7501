"""pytest. ``probes/python/mesh_pytest.py`` counts its outcomes."""

from verify.runners.runner import Runner, Usual, as_paths

TAKES_VALUE = (
    "-k -m -r -n -W -c -p -o --tb --maxfail --durations --durations-min --color --capture --ignore "
    "--ignore-glob --deselect --rootdir --import-mode --doctest-glob --numprocesses --dist "
    "--timeout --cov-report --cov-config --cov-fail-under --junitxml --junit-xml --log-level "
    "--log-cli-level --show-capture --asyncio-mode --ds --randomly-seed --hypothesis-seed "
    "--hypothesis-profile"
)

RUNNERS = (
    Runner(
        "pytest",
        kind="tests",
        for_files=as_paths,
        aliases="py.test",
        takes_value=TAKES_VALUE,
        filters="-k -m --lf --last-failed --deselect --ignore --ignore-glob",
        usual=(
            Usual(
                "tests",
                "python -m pytest -q",
                "pytest.ini test_*.py test*/**/test_*.py pyproject.toml",
                program="pytest",
            ),
        ),
        printed_passed=r"^[= ]*+(?:\d+ \w+, )*(\d+) passed(?:, \d+ [\w ]+?)*(?: in [\d.]+ ?m?s|$)",
        absent=r"Missing required plugins.*",
        wrong_command=r"unrecognized arguments: .*",
        settings="conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml",
    ),
)
