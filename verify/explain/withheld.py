"""Evidence that a run needs something that we keep from it: a variable, or a credential file."""

import posixpath
import re
from dataclasses import replace

from scanner.text.lists import some
from verify.explain.evidence import RunEvidence
from verify.explain.finding import Finding, obstacle
from verify.files.credentials import is_credential, is_env_file
from verify.files.file_types import SOURCE, stem_of
from verify.run.series import Series
from verify.run.trial import Trial

_NAME = r"\b[A-Z][A-Z0-9_]{2,60}\b"
_IN_SOURCE = r"""(?:['"]|\benv\.|\$\{?)([A-Z][A-Z0-9_]{2,60})\b"""
_READ = r"""(?:environ(?:\.get)?|[gG]etenv|LookupEnv|env::var|(?i:\benv))(?:[(\[]['"]|\.)(\w{3,})"""
_SAYS_UNSET = r"(?i)environment variable|env var|not set|must be set|unset|unbound|is required"
# These change how tools behave, and no test needs them to be passed on.
_OF_THE_MACHINE = (
    r"PWD|OLDPWD|TERM|SHELL|SHLVL|DEBUG|EDITOR|CI|\w*COLOR\w*|\w+_PROXY|\w+_CERT\w*|\w+_CA_\w+"
    r"|(?:PYTHON|PYTEST_|NODE_|RUST_|LD_|GIT_|MESH_|PIP_|UV_|VIRTUAL_|DEBUG_PRINT)\w*"
)


def withheld_variable(evidence: RunEvidence, series: Series, first: Trial) -> Finding | None:
    """Give made-up values to the variables that the author may have had, and see if it matters."""
    plan = evidence.plan
    defined = _defined_in_files(evidence)
    named = set(re.findall(_NAME, evidence.errors))
    used = {name for text in evidence.sources for name in re.findall(_IN_SOURCE, text)}
    read = {name for text in evidence.sources for name in re.findall(_READ, text)}
    # A daemon never gets the session's credentials, so it can't tell which ones there were.
    secrets = {name for name in read if re.search(r"(?:KEY|TOKEN|SECRET|PASSWORD)\b", name)}
    in_shell = (named | used).intersection(plan.config.environ) | secrets
    suspects = _unset(in_shell | defined.keys(), evidence)
    if plan.config.settings.network or plan.admitted.sandbox is None:
        # A made-up value could lead such a run to real data.
        if in_sight := suspects & set(re.findall(_NAME, evidence.trial.output)):
            return _asking_for(sorted(in_sight), defined)
    elif suspects:
        values = frozenset((name, _made_up_value(name, evidence)) for name in suspects)
        trial = series.make(replace(evidence.trial.recipe, placeholders=values))
        if _has_changed(evidence.trial, trial, first):
            in_sight = named | set(re.findall(_NAME, evidence.trial.output))
            likeliest = suspects & named or suspects & in_sight or suspects & used or suspects
            return _asking_for(sorted(likeliest), defined)
    if unset := _unset(_said_to_be_unset(evidence, read), evidence):
        names = sorted(unset)
        if defined.keys() & unset:
            return _asking_for(sorted(defined.keys() & unset), defined)
        text = f"the variable {names[0]} isn't set. Give it a value in verify.env"
        return Finding(text, True, variables=tuple(names))
    return None


def withheld_file(evidence: RunEvidence) -> Finding | None:
    """Report an ignored file that the run may need, but that no control was given.

    A control never gets a credential file, nor a path that is past its limits.
    """
    inventory = evidence.inventory
    for name in inventory.credentials:
        if _is_asked_for(name, evidence):
            return Finding(
                f"it may need {name}, which git ignores and which may hold credentials. "
                "Add it to verify.copy_ignored if runs may read it",
                True,
                files=(name,),
            )
    for name in inventory.too_large:
        if _is_asked_for(name, evidence):
            text = f"it may need {name}, which git ignores and which is too large to try"
            return Finding(f"{text}. Add it to verify.copy_ignored", True, files=(name,))
    for name in re.findall(r"(?<![\w.])\.env(?:\.\w+)?\b", evidence.errors):
        is_complaint = re.search(r"(?i)no such file|not found|ENOENT|missing", evidence.errors)
        if is_complaint and not (evidence.plan.checkout / name).exists():
            # A fresh worktree has none, so there is nothing to offer.
            return obstacle(f"{name} is missing. Create it, and add it to verify.copy_ignored")
    return None


def _made_up_value(name: str, evidence: RunEvidence) -> str:
    """Return a value to try for the variable ``name``.

    A switch does nothing unless it has the value that the source compares it with.
    """
    compared = rf"""\b{name}\b.{{0,60}}?(?:[!=]==?| in| =) *[(\[{{]?["']([\w.-]+)["']"""
    for text in evidence.sources:
        if name in text and (found := re.search(compared, text)):
            return found[1]
    return "0000"


def _unset(names: set[str], evidence: RunEvidence) -> set[str]:
    given = {*evidence.plan.variables, *dict(evidence.trial.step.variables)}
    return {name for name in names - given if not re.fullmatch(_OF_THE_MACHINE, name)}


def _defined_in_files(evidence: RunEvidence) -> dict[str, str]:
    """Return the file that defines each variable. Its values are never looked at."""
    return {
        name: file
        for file in reversed(evidence.inventory.credentials)
        if is_env_file(file)
        for name in re.findall(r"(?m)^\W*(?:export +)?([A-Za-z_]\w*) *=", evidence.plan.read(file))
    }


def _said_to_be_unset(evidence: RunEvidence, read: set[str]) -> set[str]:
    names = set()
    for line in evidence.errors.split("\n"):
        mentioned = set(re.findall(_NAME, line))
        if "KeyError" in line:
            names |= mentioned & read
        elif re.search(_SAYS_UNSET, line):
            names |= {name for name in mentioned if name in read or "_" in name}
    return names


def _asking_for(names: list[str], defined: dict[str, str]) -> Finding:
    from_shell = tuple(name for name in names if name not in defined)
    if len(from_shell) == len(names):
        text = f"it depends on {some(names)}, which a run isn't given"
        advice = "Add that to verify.pass_env, or give it a value in verify.env"
        return Finding(f"{text}. {advice}", True, variables=from_shell)
    files = tuple(dict.fromkeys(defined[name] for name in names if name in defined))
    text = f"it depends on {some(names)} from {some(files)}, which git ignores"
    advice = f"Add {some(files)} to verify.copy_ignored, or give the value in verify.env"
    return Finding(f"{text}. {advice}", True, files, from_shell)


def _has_changed(before: Trial, after: Trial, again: Trial) -> bool:
    """Whether no complaint is left as it was. ``again`` shows which lines differ every time."""
    if not before.has_failed:
        return len(after.skips) < len(before.skips)
    old, new, repeated = _complaints(before), _complaints(after), _complaints(again)
    for name, lines in old.items():
        steady = lines & repeated.get(name, lines) or lines
        if name in new and steady <= new[name]:
            return False
    return True


def _complaints(trial: Trial) -> dict[str, set[str]]:
    """The lines of each failure, without the times and addresses in them."""
    failures = {name: error or trial.output for name, error in trial.failures}
    if not failures and trial.exit_code:
        failures = {"": trial.output}
    return {
        name: set(re.sub(r"0x[0-9a-f]+|copy-\w+|\d+\.\d+|\d+ ?ms\b", "", error).splitlines())
        for name, error in failures.items()
    }


def _is_asked_for(name: str, evidence: RunEvidence) -> bool:
    base = posixpath.basename(name)
    spelled = rf"(?<![\w.]){re.escape(base)}(?![\w.-])"
    if re.search(spelled, evidence.errors):
        return True
    if name.endswith(SOURCE):
        return re.search(rf"\b{re.escape(stem_of(name))}\b", evidence.errors) is not None
    if not is_credential(name):
        return any(re.search(rf"""['"/]{spelled}""", text) for text in evidence.sources)
    # What a dotenv library would load has been tried already, as variables.
    return any(
        re.search(rf"""['"/]{spelled}['"]""", text) and not re.search(r"dotenv|env_file", text)
        for text in evidence.sources
    )
