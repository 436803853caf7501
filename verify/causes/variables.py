"""A run failed for want of a variable, from the person's shell or from an ignored ``.env``."""

import os
import re

from verify.causes.scene import MOST_SOURCES, SOURCE, Finding, Scene

_NAME = r"\b[A-Z][A-Z0-9_]{2,60}\b"
_READ = (
    r"(?:environ(?:\.get)?|[gG]etenv|LookupEnv|env::var|\benv)(?:[(\[]['\"]|\.)([A-Z][A-Z0-9_]{2,})"
)
_UNSET = r"(?i)environment variable|env var|not set|must be set|unset|is required|KeyError"
_EMPTY_VALUE = r"\b(?:None|NoneType|undefined|null|NotPresent)\b|''|\"\"|[Ff]ield required"
_OF_ANY_SHELL = frozenset(("PWD", "OLDPWD", "TERM", "SHELL", "SHLVL", "DEBUG", "EDITOR"))
# Runners recommend these in their own messages.
_HINTS = frozenset(("RUST_BACKTRACE", "NODE_OPTIONS", "PYTHONTRACEMALLOC", "DEBUG_PRINT_LIMIT"))


def missing_variable(scene: Scene) -> Finding | None:
    if finding := variables_in(scene, scene.errors, scene.output):
        return finding
    if not re.search(_EMPTY_VALUE, scene.errors):
        return None
    # An unset variable often shows only as an empty value, far from where it was read.
    sources = [name for name in scene.plan.files if name.endswith(SOURCE)][:MOST_SOURCES]
    read = {name for source in sources for name in re.findall(_READ, scene.read(source))}
    return _withheld(scene, read)


def variables_in(scene: Scene, errors: str, output: str) -> Finding | None:
    """The variables that ``errors`` name, or that the source quoted in ``output`` reads."""
    read = set(re.findall(_READ, output))
    named = set(re.findall(_NAME, errors))
    named.update(name.upper() for name in re.findall(r"(?m)^(\w+)\n *+Field required", errors))
    if finding := _withheld(scene, named | read):
        return finding
    unset = {
        name
        for line in errors.split("\n")
        if re.search(_UNSET, line)
        for name in re.findall(_NAME, line)
        if name in read or ("_" in name and "KeyError" not in line)
    }
    if names := sorted(unset - _HINTS - scene.plan.variables.keys()):
        text = f"the variable {names[0]} isn't set. Give it a value in verify.env"
        return Finding(text, is_obstacle=True, variables=tuple(names))
    return None


def _withheld(scene: Scene, wanted: set[str]) -> Finding | None:
    wanted = wanted - scene.plan.variables.keys() - _OF_ANY_SHELL - _HINTS
    for file in scene.ignored:
        if re.fullmatch(r"\.env(?:\..+)?|.+\.env", os.path.basename(file)):
            defined = re.findall(r"(?m)^(?:export +)?(\w+) *=", scene.read(file))
            if names := sorted(wanted.intersection(defined)):
                text = (
                    f"{names[0]} comes from {file}, which git ignores. "
                    f"Add {file} to verify.copy_ignored, or give it a value in verify.env"
                )
                exported = tuple(name for name in names if name in scene.environ)
                return Finding(text, is_obstacle=True, files=(file,), variables=exported)
    if names := sorted(wanted.intersection(scene.environ)):
        text = (
            f"the variable {names[0]} isn't passed to a run. "
            "Add it to verify.pass_env, or give it a value in verify.env"
        )
        return Finding(text, is_obstacle=True, variables=tuple(names))
    return None
