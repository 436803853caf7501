"""unittest. ``probes/python/sitecustomize.py`` reads its result object."""

from verify.runners.runner import Runner, Usual

RUNNERS = (
    Runner(
        "unittest",
        kind="tests",
        takes_value="-k -s --start-directory -p --pattern -t --top-level-directory --durations",
        filters="-k",
        usual=(Usual("tests", "python -m unittest", "test*.py test*/**/test*.py"),),
        printed_total=r"^Ran (\d+) tests? in ",
    ),
)
