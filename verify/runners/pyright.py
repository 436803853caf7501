"""Pyright, from npm or from PyPI."""

from verify.runners import python
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "pyright",
        "-p= --project= --level= --warnings --outputjson --pythonversion= --pythonplatform= "
        "--skipunannotated --stats --verbose --verifytypes= --ignoreexternal --threads?",
        kind="types",
        aliases="basedpyright",
        variables=python.VARIABLES,
        # The wrapper on PyPI would ask the index for a newer version.
        environment={"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"},
        home_folders=".cache/pyright-python",
        settings="pyrightconfig.json",
    ),
)
