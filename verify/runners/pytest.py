"""pytest. ``probes/python/mesh_pytest.py`` counts its outcomes."""

from verify.runners import python
from verify.runners.runner import Runner

FLAGS = (
    "-q --quiet -v --verbose -x --exitfirst -s -l --showlocals -k~ -m~ -r~ -n~ -W~ -c= -p= "
    "--tb= --maxfail= --durations= --durations-min= --color= --capture= --no-header "
    "--no-summary --disable-warnings --disable-pytest-warnings --strict --strict-markers "
    "--strict-config --ignore= --ignore-glob= --deselect= --rootdir= --import-mode= "
    "--doctest-modules --doctest-glob= --continue-on-collection-errors --cache-clear --ff "
    "--failed-first --lf --last-failed --runxfail --numprocesses= --dist= --timeout= "
    "--cov? --cov-report= --cov-config= --cov-fail-under= --cov-branch --no-cov "
    "--junitxml= --junit-xml= --log-level= --log-cli-level= --show-capture= --full-trace "
    "--asyncio-mode= --ds= --reuse-db --create-db --no-migrations --nomigrations "
    "--randomly-seed= --hypothesis-seed= --hypothesis-profile= --benchmark-disable "
    "--benchmark-skip"
)

RUNNERS = (
    Runner(
        "pytest",
        FLAGS,
        kind="tests",
        aliases="py.test",
        variables=python.VARIABLES,
        printed_passed=r"^[= ]*+(?:\d+ \w+, )*(\d+) passed(?:, \d+ [\w ]+?)*(?: in [\d.]+ ?m?s|$)",
        absent=r"Missing required plugins.*",
        wrong_command=r"unrecognized arguments: .*",
        settings="conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml",
        filters="-k -m --lf --last-failed --deselect --ignore --ignore-glob",
    ),
)
