"""Decide whether a failure's cause lies outside the tree."""

import os
import re
from pathlib import Path

from verify.explain.absent import (
    absent_module,
    absent_packages,
    absent_service,
    absent_tool,
    empty_submodule,
    needs_network,
)
from verify.explain.base_run import passes_on_base, reached_the_code
from verify.explain.errors import first_error
from verify.explain.evidence import RunEvidence
from verify.explain.finding import Finding, obstacle
from verify.explain.withheld import withheld_file, withheld_variable
from verify.explain.wrong_command import (
    names_missing_tests,
    no_manifest,
    no_test_ran,
    selects_nothing,
    wrong_command,
    wrong_folder,
)
from verify.run.series import Series
from verify.run.trial import Trial

_DENIED = (
    r"Read-only file system|\bEROFS\b|Operation not permitted|\bEPERM\b"
    # As the system words it, not a test's own message.
    r"|(?<=[\]:] )Permission denied(?!: [^'\"/])"
    r"|\bEACCES\b"
    # In the sandbox, the copy, the home and /tmp are separate mounts.
    r"|[Ii]nvalid cross-device link|\bEXDEV\b"
)
_PATH = r"(?<![\w./-])(?:\.\./|~/|/)[\w.@+/-]{2,200}"
_NOT_FOUND = (
    r"(?i)no such|not found|ENOENT|not exist|can ?not (?:find|open|access)|can't (?:cd|open)"
)


def cause_outside(evidence: RunEvidence, series: Series, first: Trial) -> Finding | None:
    trial, claimed = evidence.trial, evidence.plan.request.claimed or 1
    is_short = not trial.has_failed and trial.passed > 0
    if is_short and trial.passed + len(trial.skips) < claimed:
        # The missing tests weren't skipped. They don't exist.
        return None
    if names_missing_tests(trial):
        return wrong_folder(evidence)
    if not trial.has_failed or selects_nothing(trial):
        return _lack(evidence, series, first) or no_test_ran(evidence)
    if reached_the_code(evidence) or passes_on_base(evidence, series):
        return _lack(evidence, series, first)
    # It has never been seen to work here. What its error says only helps to word that.
    return (
        wrong_folder(evidence)
        or no_manifest(evidence)
        or _lack(evidence, series, first)
        or wrong_command(evidence)
        or absent_packages(evidence)
        or obstacle(
            f"it failed before it reached any code ({first_error(trial)}), and no earlier commit "
            "shows that it works here. Check the command and its tools"
        )
    )


def _lack(evidence: RunEvidence, series: Series, first: Trial) -> Finding | None:
    """Find something that the run needed, and that this machine or our copy doesn't give it."""
    return (
        _stopped_by_the_sandbox(evidence)
        or absent_tool(evidence)
        or empty_submodule(evidence)
        or absent_module(evidence)
        or absent_service(evidence)
        or withheld_variable(evidence, series, first)
        or withheld_file(evidence)
        or _beside_the_project(evidence)
        or _passed_for_its_author(evidence)
    )


def _stopped_by_the_sandbox(evidence: RunEvidence) -> Finding | None:
    plan = evidence.plan
    if not plan.admitted.is_confined:
        return None
    way_out = "Have the person run `mesh trust --allow` with this exact command"
    if plan.config.settings.sandbox == "always":
        way_out = 'Set verify.sandbox to "auto"'
    if service := absent_service(evidence):
        return service
    call = evidence.trial.step.call
    if (
        call
        and evidence.trial.step.installs
        and not (plan.reaches_services or evidence.trial.counts)
    ):
        return needs_network(f"{call.runners[0].program} installs its own environments")
    if denied := re.search(_DENIED, evidence.errors):
        return obstacle(f"the sandbox may have stopped it ({denied[0]}). {way_out}")
    if hidden := _existing_paths(evidence, ("/", "~")):
        return obstacle(f"the sandbox may have stopped it: it doesn't show {hidden[0]}. {way_out}")
    return None


def _beside_the_project(evidence: RunEvidence) -> Finding | None:
    if paths := _existing_paths(evidence, ("../",)):
        return obstacle(
            f"it needs {paths[0]}, which is outside the project. "
            "Move it in, or name its folder as a dependency in the project's manifest"
        )
    return None


def _existing_paths(evidence: RunEvidence, starts: tuple[str, ...]) -> list[str]:
    """The paths outside the checkout that the trial couldn't find, though its author could."""
    plan = evidence.plan
    found = []
    for line in evidence.errors.split("\n"):
        for path in re.findall(_PATH, line) if re.search(_NOT_FOUND, line) else ():
            real = plan.checkout / evidence.trial.step.cwd / path
            if path.startswith("~"):
                real = plan.checkout / plan.variables.get("HOME", "/") / path[2:]
            is_outside = not Path(os.path.realpath(real)).is_relative_to(plan.checkout)
            is_system = path.startswith(("/bin/", "/usr/", "/dev/", "/etc/"))
            if path.startswith(starts) and is_outside and not is_system and os.path.exists(real):
                found.append(path)
    return found


def _passed_for_its_author(evidence: RunEvidence) -> Finding | None:
    if evidence.plan.tree not in evidence.plan.request.seen_passing:
        return None
    return obstacle(
        "it passed in its author's session on these same files, so the cause lies outside them. "
        "Give the run what that session had, with verify.pass_env, env or copy_ignored"
    )
