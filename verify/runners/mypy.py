"""mypy."""

from verify.runners.runner import Runner, Usual

RUNNERS = (
    Runner(
        "mypy",
        kind="types",
        usual=(Usual("types", "mypy .", "mypy.ini"),),
        absent=r'Library stubs not installed for "[\w.]+"',
        settings="mypy.ini .mypy.ini",
    ),
)
