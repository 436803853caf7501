"""unittest. ``probes/python/sitecustomize.py`` reads its result object."""

from verify.runners.runner import Runner, Usual

RUNNERS = (
    Runner(
        "unittest",
        kind="tests",
        takes_value="-k -s --start-directory -p --pattern -t --top-level-directory --durations",
        filters="-k",
        # The flags of its discovery don't go with paths.
        for_files=lambda _, names: list(names),
        usual=(Usual("tests", "python -m unittest", "test*.py test*/**/test*.py"),),
        printed_total=r"^Ran (\d+) tests? in ",
    ),
)
