"""Evidence that the command, not the code, is at fault."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from verify.commands.grammar import Step
from verify.explain.evidence import RunEvidence
from verify.explain.finding import Finding, obstacle
from verify.run.trial import Trial
from verify.runners import RUNNERS

_NO_TESTS = r"No tests? (?:files |were )?found|no tests ran|NO TESTS RAN"
_NO_SUCH_TESTS = r"ERROR: (?:file or directory )?not found: "
_PYTEST_RAN_NONE = 5


def wrong_folder(evidence: RunEvidence) -> Finding | None:
    """Report a command that was meant for another folder.

    A note often leaves out the `cd` that came before its command.
    """
    trial, plan = evidence.trial, evidence.plan
    step = trial.step
    if trial.passed:
        return None
    folder = os.path.normpath(os.path.join(step.cwd, step.call.folder if step.call else "."))
    if not (plan.checkout / folder).is_dir() and not trial.recipe.builds:
        return obstacle(f"the project has no folder {folder}. Correct the command, or its cwd")
    return _path_elsewhere(evidence)


def _path_elsewhere(evidence: RunEvidence) -> Finding | None:
    """Find a path that the command names and the error misses, but that another folder holds."""
    plan, step = evidence.plan, evidence.trial.step
    words = step.inner_words
    for word in words:
        path = os.path.normpath(word.partition("::")[0])
        is_operand = step.call is not None and word in step.call.operands
        if not (is_operand or "/" in word or "." in word) or path not in evidence.errors:
            continue
        if path.startswith(("/", ".", "-")) or os.path.lexists(plan.checkout / step.cwd / path):
            continue
        splits = (f"/{name}/".partition(f"/{path}/") for name in plan.hashes)
        folders = [folder.lstrip("/") for folder, is_there, _ in splits if is_there]
        if folders and not any(folder in words for folder in folders):
            folder = min(folders, key=len) or "the project's root"
            advice = "Put `cd` in the command, or declare the claim's cwd"
            return obstacle(f"wrong folder: {path} is in {folder}. {advice}")
    return None


def no_manifest(evidence: RunEvidence) -> Finding | None:
    """Report a tool that was started where there is no project of its kind.

    A tool that finds no project of its kind hasn't looked at any code.
    """
    step = evidence.trial.step
    if step.call is None or evidence.trial.passed or evidence.trial.failures:
        return None
    programs = {runner.program for runner in step.call.runners}
    for runner in RUNNERS:
        names = runner.manifest.split()
        if runner.program not in programs or not names:
            continue
        folders = [
            os.path.dirname(name)
            for name in evidence.plan.hashes
            if any(fnmatchcase(os.path.basename(name), manifest) for manifest in names)
        ]
        if any(_is_reached(folder, step) for folder in folders):
            continue
        where = f"is in {min(folders, key=len)}" if folders else "isn't in the project"
        return obstacle(
            f"the command doesn't fit this folder: its {names[0]} {where}. "
            "Correct the command, or put `cd` in it"
        )
    return None


def _is_reached(folder: str, step: Step) -> bool:
    """Say whether the tool of ``step`` would find a project in ``folder``.

    Tools look upwards for their project, or are told where it is.
    """
    if Path(step.cwd).is_relative_to(folder):
        return True
    return any(os.path.relpath(folder, step.cwd) in word for word in step.argv[1:])


def wrong_command(evidence: RunEvidence) -> Finding | None:
    if evidence.trial.failures:
        return None
    for runner in RUNNERS:
        if runner.wrong_command and (
            said := re.search(runner.wrong_command, evidence.trial.output)
        ):
            return obstacle(
                f"the command doesn't fit this project: {said[0][:120]}. "
                "Correct it or its cwd, or install its plugin"
            )
    return None


def no_test_ran(evidence: RunEvidence) -> Finding | None:
    if selects_nothing(evidence.trial):
        return obstacle("no test ran: check the paths, filters and skips of the command")
    return None


def names_missing_tests(trial: Trial) -> bool:
    """Say whether the command names tests that the project doesn't have."""
    return selects_nothing(trial) and re.search(_NO_SUCH_TESTS, trial.output) is not None


def selects_nothing(trial: Trial) -> bool:
    """Whether the runner worked, but found no test to run."""
    if trial.passed or trial.failures or trial.build.failed:
        return False
    if trial.counts and trial.exit_code in (0, _PYTEST_RAN_NONE):
        return True
    return re.search(f"{_NO_TESTS}|{_NO_SUCH_TESTS}", trial.output) is not None
