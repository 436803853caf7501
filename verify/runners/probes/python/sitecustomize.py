"""Point editable installs at the copy, and count what unittest runs.

An overlay has done the first for a virtual environment; this also covers a global or conda Python.
"""

from __future__ import annotations

import atexit
import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any

import mesh_report  # type: ignore[import-not-found]


def move_editable_installs(places: dict[str, Any]) -> None:
    ours = (places["scratch"], sys.base_prefix + "/lib/", os.path.dirname(__file__))

    def moved(path: str) -> str:
        if path.startswith(ours):
            return path
        for root in places["originals"]:
            if (path + "/").startswith(root + "/") and "site-packages" not in path:
                return str(places["copy"] + path[len(root) :])
        return path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable___") and hasattr(module, "MAPPING"):
            module.MAPPING.update({key: moved(path) for key, path in module.MAPPING.items()})


def count_unittest() -> None:
    import unittest

    original = unittest.TextTestRunner.run

    def run(runner: Any, suite: Any) -> Any:
        stem = mesh_report.begin()
        if not stem:
            return original(runner, suite)
        wanted = set(mesh_report.experiment(stem)["tests"])
        if wanted and type(suite) is unittest.TestSuite:
            suite = unittest.TestSuite(test for test in tests_in(suite) if is_among(test, wanted))
        runner.failfast = False
        started: list[str] = []
        make_result = runner._makeResult
        runner._makeResult = lambda: noting_starts(make_result(), started)
        result = original(runner, suite)
        report_unittest(stem, result, started)
        return result

    unittest.TextTestRunner.run = run  # type: ignore[method-assign,assignment]


def tests_in(suite: Any) -> list[Any]:
    if hasattr(suite, "id"):
        return [suite]
    return [test for part in suite for test in tests_in(part)]


def is_among(test: Any, wanted: set[str]) -> bool:
    """Say whether ``test`` is wanted. A module that didn't load stands for its tests."""
    return test.id() in wanted or test.id().startswith("unittest.loader.")


def noting_starts(result: Any, started: list[str]) -> Any:
    start = result.startTest

    def start_test(test: Any) -> None:
        started.append(test.id())
        start(test)

    result.startTest = start_test
    return result


def report_unittest(stem: str, result: Any, started: list[str]) -> None:
    others = {}
    for test, reason in result.skipped + result.expectedFailures:
        # A skipped subtest leaves its test passed.
        if not hasattr(test, "test_case"):
            others[test.id()] = ("skipped", reason[-300:])
    problems = result.failures + result.errors
    problems += [(test, "unexpected success") for test in result.unexpectedSuccesses]
    for test, text in problems:
        others[getattr(test, "test_case", test).id()] = ("failed", text[-4000:])
    cases = [(name, "passed", "") for name in started if name not in others]
    mesh_report.finish(stem, cases=cases + [(name, *outcome) for name, outcome in others.items()])


def run_shadowed_sitecustomize() -> None:
    others = [path for path in sys.path if path != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    if "MESH_PLACES" in os.environ:
        PLACES = json.loads(os.environ["MESH_PLACES"])
        move_editable_installs(PLACES)
        atexit.register(mesh_report.write_origins, PLACES)
    if "MESH_REPORTS" in os.environ:
        count_unittest()
    run_shadowed_sitecustomize()
