"""Pyright, from npm or from PyPI."""

from verify.runners.runner import Runner, Usual

RUNNERS = (
    Runner(
        "pyright",
        kind="types",
        aliases="basedpyright",
        usual=(Usual("types", "pyright", "pyrightconfig.json"),),
        environment={"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"},
        home_folders=".cache/pyright-python",
        settings="pyrightconfig.json",
    ),
)
