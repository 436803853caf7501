"""Tell a broken machine from broken code, by running the command on the commit before."""

import posixpath
import re
from contextlib import suppress
from dataclasses import replace

from scanner.git import GitError, git, is_repository
from verify.explain.evidence import RunEvidence
from verify.files.roles import is_settings_file
from verify.run.plan import Plan
from verify.run.results.printed import says_failure
from verify.run.series import Series


def reached_the_code(evidence: RunEvidence) -> bool:
    """Whether a test ran, or the output names a file that isn't the tool's own settings."""
    trial = evidence.trial
    if trial.passed or trial.failures or trial.build.failed or says_failure(trial.output):
        return True
    words = set(re.findall(r"[\w./@+-]+\.\w+", trial.output))
    paths = {
        posixpath.normpath(posixpath.join(cwd, w)) for w in words for cwd in (trial.step.cwd, "")
    }
    places = set(re.findall(r"([\w@+-]+\.\w+)[:(]\d+", trial.output))
    return any(
        (name in paths or posixpath.basename(name) in places) and not is_settings_file(name)
        for name in evidence.plan.hashes
    )


def passes_on_base(evidence: RunEvidence, series: Series) -> bool:
    commit = _commit_before(series.plan)
    if commit is None:
        return False
    trial = series.make(replace(evidence.trial.recipe, commit=commit))
    return not trial.has_failed


def _commit_before(plan: Plan) -> str | None:
    """Return the last commit if there is uncommitted work, else the one before it."""
    environ = plan.config.environ
    if plan.admitted.may_experiment and is_repository(plan.checkout):
        with suppress(GitError):
            is_clean = not git(plan.checkout, environ, "ls-files", "-mo", "--exclude-standard")
            name = f"{plan.commit or 'HEAD'}~{int(bool(plan.commit) or is_clean)}"
            return git(plan.checkout, environ, "rev-parse", "--verify", "--quiet", name).strip()
    return None
