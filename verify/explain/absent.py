"""Evidence that a named tool, dependency or service is absent.

No trial can supply these, so here we do read error text. Each name that it yields is then checked
against the machine or the project.
"""

import os
import re
import shutil
from contextlib import suppress

from scanner.git import GitError, git, is_repository
from verify.explain.evidence import RunEvidence
from verify.explain.finding import Finding, obstacle
from verify.run.copy.venv import is_installed
from verify.run.requirements import installed_version, is_python_manifest, required_by
from verify.runners import RUNNERS
from verify.runners.package_json import declares_dependencies

_NO_PROGRAM = (
    r"(?m)^\S+: (?:(?:line )?\d+: )?(?:exec: )?([\w./+-]+): (?:command )?not found",
    r"(?m)^\S*(?:make\S*|env|timeout): (?:failed to run command )?\W?([\w./+-]+)\W?: No such file",
    r"\bspawn(?:Sync)? ([\w./+-]+) ENOENT",
    r'exec: "([\w./+-]+)": executable file not found',
    r'Cannot run program "([\w./+-]+)"',
)
_NO_SUBPROCESS = r"FileNotFoundError: \[Errno 2\] No such file or directory: '([\w+-]+)'"
_NO_PYTHON_MODULE = (
    r"(?:No module named '?|Cannot find implementation or library stub for module named \""
    r"|Import \"(?=[\w.]+\" could not be resolved))([\w]+)"
)
_NO_NODE_PACKAGE = (
    r"(?:Cannot find (?:module|package)|Failed to resolve import|Could not resolve|Can't resolve"
    r"|Cannot find type definition file for) ['\"]((?:@[\w.-]+/)?\w[\w.-]*)(?=['\"/])"
)
_NO_RUBY_FILE = r"cannot load such file -- (\w[\w-]*)"
_SERVICE = (
    r"\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EADDRINUSE|ENETUNREACH|ServerSelectionTimeoutError)\b"
    r"|(?i:connection ?refused|could not connect to|can't connect to \w+|couldn't connect to"
    r"|connection to server .{0,200}failed|Can't reach database|Name or service not known"
    r"|Temporary failure in name resolution|Network is unreachable|Address already in use"
    r"|Cannot connect to the Docker daemon|password authentication failed|Connect call failed"
    r"|database \"[\w-]+\" does not exist|Could not resolve host|UnknownHostException|dns error"
    r"|no such host)"
)
_COMPARISON = r"\W*(?:assert |Assertion|Expected|Received)|\s*[-+?] "
_INSTALL = "Install the project's dependencies"


def absent_tool(evidence: RunEvidence) -> Finding | None:
    errors = evidence.errors
    programs = [name for pattern in _NO_PROGRAM for name in re.findall(pattern, errors)]
    if "subprocess" in evidence.trial.output:
        programs += re.findall(_NO_SUBPROCESS, errors)
    for program in programs:
        if _is_absent(program, evidence):
            return obstacle(
                f"tool missing: {program} isn't installed. Install it, or put it on PATH"
            )
    for runner in RUNNERS:
        if runner.absent and (said := re.search(runner.absent, errors)):
            return obstacle(f"dependency missing: {said[0][:120]}. {_INSTALL} and tools")
    return None


def absent_packages(evidence: RunEvidence) -> Finding | None:
    """Report a missing ``node_modules``, if a package manager's task ran no test without one."""
    plan, trial = evidence.plan, evidence.trial
    call = trial.step.call
    if call is None or trial.counts or plan.dependencies:
        return None
    is_node = any(runner.manifest == "package.json" for runner in call.runners)
    if is_node and declares_dependencies(plan.checkout / trial.step.cwd):
        return obstacle(f"dependency missing: there is no node_modules. {_INSTALL}")
    return None


def absent_module(evidence: RunEvidence) -> Finding | None:
    """Report an import that failed because a package isn't installed.

    A module that is or was the project's own is the project's fault.
    """
    errors = evidence.errors
    modules = re.findall(_NO_PYTHON_MODULE, errors) + re.findall(_NO_RUBY_FILE, errors)
    for module in list(dict.fromkeys(modules))[:20]:
        if not _is_projects(module, evidence) and not _has_all_requirements(evidence):
            return obstacle(f"dependency missing: {module} isn't installed. {_INSTALL}")
        if _is_uninstalled(module, evidence):
            return obstacle(
                f"the project isn't installed, so src/{module} can't be imported. "
                "Run `pip install -e .` in its environment, or put PYTHONPATH in the command"
            )
    for package in list(dict.fromkeys(re.findall(_NO_NODE_PACKAGE, errors)))[:20]:
        is_there = any(os.path.lexists(f / package) for f in evidence.plan.dependencies.values())
        if not is_there and package != "node_modules" and _may_be_a_package(package, evidence):
            return obstacle(f"dependency missing: {package} isn't installed. {_INSTALL}")
    return None


def absent_service(evidence: RunEvidence) -> Finding | None:
    for line in evidence.errors.split("\n"):
        said = None if re.match(_COMPARISON, line) else re.search(_SERVICE, line)
        if said and evidence.plan.reaches_services:
            return obstacle(
                f"service missing: {said[0][:120]}. "
                "Start it, or point the run at a test instance with verify.env"
            )
        if said:
            return needs_network(said[0][:120])
    return None


def needs_network(sign: str) -> Finding:
    text = f"it needs the network or a local service ({sign}), which the sandbox keeps from it"
    return Finding(f"{text}. Have the person run `mesh trust --network`", True, needs_network=True)


def empty_submodule(evidence: RunEvidence) -> Finding | None:
    for name in re.findall(r"(?m)^\s*+path *+= *+(.+)$", evidence.plan.read(".gitmodules")):
        is_named = re.search(rf"\b{re.escape(os.path.basename(name))}\b", evidence.errors)
        if is_named and not any((evidence.plan.checkout / name).glob("*")):
            advice = "Run `git submodule update --init`"
            return obstacle(f"the submodule {name} isn't checked out. {advice}")
    return None


def _is_absent(program: str, evidence: RunEvidence) -> bool:
    """Say whether this machine lacks ``program``.

    A script of the project's own that is missing is the project's fault.
    """
    if "/" in program:
        return os.path.isabs(program) or bool(
            re.search(r"env\w*/bin/|node_modules/|vendor/", program)
        )
    return not shutil.which(program, path=evidence.plan.variables["PATH"])


def _is_projects(module: str, evidence: RunEvidence) -> bool:
    """Whether a top-level module is in the tree, was once, or has tests named after it."""
    plan = evidence.plan
    is_module = re.compile(rf"(?:^|/)(?:test_)?{module}(?:\.(?:py|pyx|rb)$|/.*\.(?:py|rb)$)").search
    found = [name for name in plan.listing.files if is_module(name)]
    if any(f"test_{module}" not in name and "tests/" not in name for name in found):
        return True
    manifests = [n for n in plan.hashes if re.search(r"requirements.*\.txt|pyproject|setup\.", n)]
    if any(re.search(rf"(?i)\b{module}\b", evidence.plan.read(name)) for name in manifests):
        return False
    if found or not is_repository(plan.checkout):
        return bool(found)
    with suppress(GitError):
        paths = (f":(glob)**/{module}.py", f":(glob)**/{module}/__init__.py")
        return bool(git(plan.checkout, plan.config.environ, "rev-list", "-1", "HEAD", "--", *paths))
    return False


def _is_uninstalled(module: str, evidence: RunEvidence) -> bool:
    """Whether a package under `src` is out of reach only because nobody installed the project."""
    plan, step = evidence.plan, evidence.trial.step
    project = plan.checkout / step.cwd
    is_top_level = re.search(rf"No module named '?{module}(?![\w.])", evidence.errors)
    if not is_top_level or not (project / "src" / module).is_dir():
        return False
    venv = plan.venvs[step]
    return not is_installed(project, venv)


def _has_all_requirements(evidence: RunEvidence) -> bool:
    """Say whether all that the manifests require is installed, so that installing can't help.

    A module's name needn't be that of its distribution.
    """
    plan = evidence.plan
    manifests = list(filter(is_python_manifest, plan.hashes))
    if not manifests or any(name.endswith(("setup.py", "setup.cfg")) for name in plan.hashes):
        return False
    required = [one for name in manifests for one in required_by(name, plan.read(name))]
    return all(installed_version(one, plan) for one in required)


def _may_be_a_package(name: str, evidence: RunEvidence) -> bool:
    plan = evidence.plan
    manifests = [manifest for manifest in plan.hashes if manifest.endswith("package.json")]
    if any(f'"{name}":' in plan.read(manifest) for manifest in manifests):
        return True
    # An alias such as `src/…` or `utils/…` begins with a name in the project.
    if any(name in path.split("/") for path in plan.listing.files):
        return False
    required = [one for manifest in manifests for one in required_by(manifest, plan.read(manifest))]
    return not manifests or not all(installed_version(one, plan) for one in required)
