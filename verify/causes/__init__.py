"""Tell a false claim from a clean copy that lacks something, and name the cause."""

import re

from verify.causes.files import missing_file
from verify.causes.modules import missing_module
from verify.causes.scene import Finding, Scene
from verify.causes.surroundings import mishap, missing_service, no_test_ran
from verify.causes.variables import missing_variable, variables_in
from verify.trees import is_test_file

__all__ = ["Finding", "Scene", "explain_failure", "explain_shortfall"]

_EXPLANATIONS = (missing_module, missing_file, missing_variable, missing_service)
_ERROR_LINE = r"(?im)^.{0,200}?(?:\berror\b|Error\b|:\d+:\d+: |^[A-Z]+\d{3,4} |panicked|FAIL).*"


def explain_failure(scene: Scene, exit_code: int) -> Finding:
    if finding := mishap(scene, exit_code):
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


def explain_shortfall(scene: Scene) -> Finding:
    """Why a passing run may have fewer tests than its author saw."""
    if scene.tally is None:
        return Finding(None)
    reasons = "\n".join(scene.tally.skips)
    if finding := variables_in(scene, reasons, reasons):
        return Finding(
            f"tests were skipped; {finding.text}", False, finding.files, finding.variables
        )
    for name in scene.ignored:
        if is_test_file(name) and name.endswith(
            (".py", ".js", ".ts", ".tsx", ".mjs", ".go", ".rs")
        ):
            return Finding(f"{name} is ignored by git, so a clean copy lacks it")
    return Finding(None)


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
