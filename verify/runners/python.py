"""Python's runners."""

from verify.runners.runner import Runner

_VARIABLES = (
    "PYTHONPATH PYTHONHASHSEED PYTHONWARNINGS PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONUTF8 "
    "PYTHONIOENCODING PYTHONDEVMODE DJANGO_SETTINGS_MODULE FLASK_ENV MPLBACKEND QT_QPA_PLATFORM "
    "HYPOTHESIS_PROFILE PYTEST_DISABLE_PLUGIN_AUTOLOAD"
)

RUNNERS = (
    Runner(
        "pytest",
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
        "--benchmark-skip",
        _VARIABLES,
    ),
    Runner(
        "unittest",
        "-v --verbose -q --quiet -f --failfast -b --buffer -c --catch --locals -k~ -s= "
        "--start-directory= -p= --pattern= -t= --top-level-directory= --durations=",
        _VARIABLES,
    ),
    Runner(
        "tox",
        "-e= -f= -m= -q -v -p? --parallel? -r --recreate -c= --skip-missing-interpreters? "
        "--colored= -k~ --tb=",
        f"{_VARIABLES} TOXENV",
        subcommands="exec e devenv d list l config c quickstart q depends de schema",
    ),
    Runner(
        "ruff format",
        "--check --diff -q --quiet --no-cache --exclude= --config= --line-length= --preview",
        needs="--check",
    ),
    Runner(
        "ruff check",
        "-q --quiet -v --no-cache --no-fix --select= --extend-select= --ignore= --exclude= "
        "--extend-exclude= --force-exclude --output-format= --statistics --config= --preview "
        "--line-length= --target-version= --isolated",
    ),
    Runner(
        "mypy",
        "--strict -p= --package= -m= --module= --config-file= --python-version= --exclude~ "
        "--ignore-missing-imports --no-incremental --pretty --show-error-codes --no-error-summary "
        "--check-untyped-defs --disallow-untyped-defs --explicit-package-bases "
        "--namespace-packages --follow-imports= --warn-unused-ignores --no-color-output",
        f"{_VARIABLES} MYPYPATH",
    ),
    Runner(
        "flake8",
        "-q --count --statistics --show-source --select= --ignore= --extend-ignore= --exclude= "
        "--max-line-length= --max-complexity= --config=",
    ),
)
