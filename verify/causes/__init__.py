"""Tell a false claim from a clean copy that lacks something, and name the cause."""

import re
from collections.abc import Sequence
from dataclasses import replace

from verify.causes.files import empty_submodule, ignored_among, missing_file, wrong_folder
from verify.causes.modules import foreign_code, missing_module
from verify.causes.scene import MOST_SOURCES, SOURCE, Finding, Scene
from verify.causes.surroundings import idle, mishap, missing_service, no_test_ran
from verify.causes.variables import missing_variable, variables_in
from verify.copy.tree import is_test_file

__all__ = ["Finding", "Scene", "explain_failure", "explain_success", "idle"]

_EXPLANATIONS = (empty_submodule, missing_module, missing_file, missing_variable, missing_service)
_SKIP = r"\b(?:skip(?:if|If|Unless|Test)|runIf|Skip(?:f|Now)?)\(|\.skip\b|\bskip:"
_ERROR_LINE = (
    r"(?im)^.{0,200}?(?:\berror\b|Error\b|:\d+:\d+: |^[A-Z]+\d{3,4} |panicked|FAIL|^Diff in ).*"
)


def explain_failure(scene: Scene, exit_code: int) -> Finding:
    if finding := mishap(scene, exit_code) or foreign_code(scene) or wrong_folder(scene):
        return finding
    findings = [finding for explain in _EXPLANATIONS if (finding := explain(scene))]
    if not findings:
        return no_test_ran(scene, exit_code) or Finding(_first_error(scene))
    if not findings[0].is_obstacle:
        return findings[0]
    return Finding(
        findings[0].text,
        is_obstacle=True,
        files=tuple(dict.fromkeys(name for finding in findings for name in finding.files)),
        variables=tuple(dict.fromkeys(name for finding in findings for name in finding.variables)),
    )


def explain_success(scene: Scene, runs_tests: bool) -> Finding:
    """Why a run that exited 0 may prove nothing, or have fewer tests than its author saw."""
    if finding := foreign_code(scene):
        return finding
    if scene.tally is None:
        text = "count unreadable: no known runner reported. Name the test runner's own command"
        return Finding(text, is_obstacle=True) if runs_tests else Finding(None)
    shortfall = _shortfall(scene, scene.tally.skips)
    if scene.tally.passed or not runs_tests:
        return shortfall
    text = f"no test ran: {shortfall.text or 'check the paths and filters of the command'}"
    return replace(shortfall, text=text, is_obstacle=True)


def _shortfall(scene: Scene, skips: Sequence[str]) -> Finding:
    if skips:
        reasons, conditions = "\n".join(skips), _skip_conditions(scene)
        evidence = f"{reasons}\n{conditions}"
        if finding := variables_in(scene, reasons, evidence) or ignored_among(scene, evidence):
            return replace(finding, text=f"tests were skipped; {finding.text}", is_obstacle=False)
    for name in scene.ignored:
        if is_test_file(name) and name.endswith(SOURCE):
            return Finding(f"{name} is ignored by git, so a clean copy lacks it")
    return Finding(None)


def _skip_conditions(scene: Scene) -> str:
    """A skip's reason seldom names what is lacking, but the source round it does."""
    tests = [name for name in scene.plan.files if name.endswith(SOURCE) and is_test_file(name)]
    conditions = []
    for text in map(scene.read, tests[:MOST_SOURCES]):
        lines = text.split("\n") if re.search(_SKIP, text) else []
        for index, line in enumerate(lines):
            if re.search(_SKIP, line):
                near = "\n".join(lines[max(index - 2, 0) : index + 3])
                settings = (other for other in lines if _sets_a_name_in(other, near))
                conditions += [near, *settings]
    return "\n".join(conditions)


def _sets_a_name_in(line: str, text: str) -> bool:
    name = re.match(r"(?:const |let |var )?(\w{2,}) *=", line)
    return name is not None and name[1] in text


def _first_error(scene: Scene) -> str:
    if scene.tally and scene.tally.failures:
        name, error = scene.tally.failures[0]
        lines = [line.strip() for line in error.strip().splitlines()] or [""]
        detail = lines[-1] if lines[0].startswith("Traceback") else lines[0]
        text = ": ".join(filter(None, (name, detail))).replace(f"{scene.room.copy}/", "")
    elif found := re.search(_ERROR_LINE, scene.output):
        text = found[0]
    else:
        text = scene.output.strip().rpartition("\n")[2] or "it printed nothing"
    return " ".join(text.split())[:200]
