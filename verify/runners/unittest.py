"""unittest. ``probes/python/sitecustomize.py`` reads its result object."""

from verify.runners import python
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "unittest",
        "-v --verbose -q --quiet -f --failfast -b --buffer -c --catch --locals -k~ -s= "
        "--start-directory= -p= --pattern= -t= --top-level-directory= --durations=",
        kind="tests",
        variables=python.VARIABLES,
        printed_total=r"^Ran (\d+) tests? in ",
        filters="-k",
    ),
)
