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
        result = original(runner, suite)
        if stem:
            report_unittest(stem, result)
        return result

    unittest.TextTestRunner.run = run  # type: ignore[method-assign,assignment]


def report_unittest(stem: str, result: Any) -> None:
    problems = result.failures + result.errors
    problems += [(test, "unexpected success") for test in result.unexpectedSuccesses]
    # A subtest stands for its test, and a failed or skipped setUpClass never counted as run.
    failures = {getattr(test, "test_case", test).id(): text[-4000:] for test, text in problems}
    others = [test for test, _ in result.skipped + result.expectedFailures]
    not_passed = {*failures, *(test.id() for test in others if not hasattr(test, "test_case"))}
    mesh_report.finish(
        stem,
        passed=max(result.testsRun - sum(" (" not in name for name in not_passed), 0),
        failures=list(failures.items()),
        skips=[reason for _, reason in result.skipped],
    )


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
