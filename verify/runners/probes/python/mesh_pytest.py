"""A pytest plugin that counts outcomes as pytest itself files them. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Generator
from typing import Any

import mesh_report  # type: ignore[import-not-found]
import pytest


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, None, None]:
    plugins = os.environ.pop("PYTEST_PLUGINS", "").split(",")
    if others := [name for name in plugins if name and name != __name__]:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    options = early_config.known_args_namespace
    if not (options.version or options.help) and (stem := mesh_report.begin()):
        early_config.pluginmanager.register(Outcomes(stem))
        if os.environ.get("MESH_COVERAGE") and getattr(options, "cov_source", None) == []:
            options.cov_source = [coverage_source()]
    yield


def coverage_source() -> str | bool:
    """Return what pytest-cov should measure.

    To pytest-cov, True means the configured source or else everything, these probes too.
    """
    config = importlib.import_module("coverage").Coverage().config
    return bool(config.source or config.source_pkgs or config.run_include) or "."


class Outcomes:
    def __init__(self, stem: str) -> None:
        self.stem = stem
        self.root = ""
        self.wanted = mesh_report.experiment(stem)
        self.copy = json.loads(os.environ["MESH_PLACES"])["copy"]
        self.cases: dict[str, tuple[str, str]] = {}

    def pytest_configure(self, config: Any) -> None:
        self.root = str(config.rootdir)
        # Tests are compared one by one, so one failure must not keep the rest from running.
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        files = [name for name in self.wanted["files"] if name.startswith(self.root + os.sep)]
        if files:
            config.args = files

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        names = {os.path.join(self.copy, name) for name in self.wanted["tests"]}
        if names:
            items[:] = [item for item in items if self.name_of(item) in names]

    def name_of(self, test: Any) -> str:
        file, mark, rest = test.nodeid.partition("::")
        return f"{os.path.normpath(os.path.join(self.root, file))}{mark}{rest}"

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        name = self.name_of(report)
        if report.failed:
            lines = report.longreprtext.splitlines()
            errors = [line[1:].strip() for line in lines if line.startswith("E ")]
            self.cases[name] = ("failed", "\n".join(errors or lines[-10:])[:4000])
        elif hasattr(report, "context"):
            # A subtest that passes or is skipped leaves its test's outcome as it is.
            return
        elif report.skipped:
            self.cases.setdefault(name, ("skipped", report.longreprtext[-300:]))
        elif report.passed and report.when == "call":
            self.cases.setdefault(name, ("passed", ""))

    def pytest_unconfigure(self, config: Any) -> None:
        mesh_report.finish(
            self.stem,
            cases=[(name, *outcome) for name, outcome in self.cases.items()],
            coverage=getattr(config.pluginmanager.getplugin("_cov"), "cov_total", None),
        )
        # A script may call pytest.main() again.
        os.environ["PYTEST_PLUGINS"] = __name__
