"""flake8."""

from verify.runners.runner import Runner

RUNNERS = (Runner("flake8", kind="lint", settings=".flake8 setup.cfg"),)
