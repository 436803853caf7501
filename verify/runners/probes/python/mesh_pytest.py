"""A pytest plugin that counts outcomes as pytest itself files them. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import importlib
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
    """To pytest-cov, True means the configured source or else everything, these probes too."""
    config = importlib.import_module("coverage").Coverage().config
    return bool(config.source or config.source_pkgs or config.run_include) or "."


class Outcomes:
    def __init__(self, stem: str) -> None:
        self.stem = stem
        self.passed: list[str] = []
        self.failures: dict[str, str] = {}
        self.skips: dict[str, str] = {}

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            lines = report.longreprtext.splitlines()
            errors = [line[1:].strip() for line in lines if line.startswith("E ")]
            self.failures[report.nodeid] = "\n".join(errors or lines[-10:])[:4000]
        elif hasattr(report, "context"):
            # A subtest that passes or is skipped leaves its test's outcome as it is.
            return
        elif report.skipped:
            self.skips[report.nodeid] = report.longreprtext[-300:]
        elif report.passed and report.when == "call":
            self.passed.append(report.nodeid)

    def pytest_unconfigure(self, config: Any) -> None:
        mesh_report.finish(
            self.stem,
            passed=sum(test not in self.failures for test in self.passed),
            failures=list(self.failures.items()),
            skips=list(self.skips.values()),
            coverage=getattr(config.pluginmanager.getplugin("_cov"), "cov_total", None),
        )
        # A script may call pytest.main() again.
        os.environ["PYTEST_PLUGINS"] = __name__
