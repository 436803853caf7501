"""An import failed: is the module ignored, absent from the project, or someone else's?"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from verify.causes.scene import SOURCE, Finding, Scene
from verify.copy.venv import snapshots
from verify.git import GitError, git

_PYTHON = (
    r"No module named '?([\w.]+)",
    r"Cannot find implementation or library stub for module named \"([\w.]+)",
    r"Library stubs not installed for \"([\w.]+)",
)
_PYTHON_NAME = r"cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'"
_NODE = (
    r"(?:Cannot find (?:module|package)|Failed to resolve (?:import|entry for package)"
    r"|Could not resolve|Cannot find type definition file for) ['\"]([^'\"\n]+)"
    r"|Failed to load url (\S+)"
)
_COMPILED = (
    r"file not found for module `(\w+)`|no required module provides package ([\w./-]+)"
    r"|package ([\w./-]+) is not in |cannot find module providing package ([\w./-]*\w)"
)
_MOST = 20


def missing_module(scene: Scene) -> Finding | None:
    findings = [*_python(scene), *_node(scene), *_compiled(scene)]
    return min(findings, key=lambda finding: finding.is_obstacle, default=None)


def foreign_code(scene: Scene) -> Finding | None:
    """Pass or fail, tests of some other version of the project say nothing about this one."""
    if scene.tally is None:
        return None
    installed = [Path(package) for package in scene.tally.installed]
    frozen = {site: snapshots(site, scene.room) for site in {path.parent for path in installed}}
    for path in [*scene.tally.leaks, *(p for p in installed if p.name in frozen[p.parent])]:
        text = (
            f"the tests imported {path} from outside the clean copy. "
            "Install the project with `pip install -e .`, and name no absolute path"
        )
        return Finding(text, is_obstacle=True)
    return None


def _python(scene: Scene) -> Iterator[Finding]:
    for name, package in _distinct(scene, _PYTHON_NAME):
        if ignored := _file_of(f"{package}.{name}".replace(".", "/"), scene.ignored):
            yield scene.lacks(ignored)
    for (module,) in (found for pattern in _PYTHON for found in _distinct(scene, pattern)):
        stem, top = module.replace(".", "/"), module.partition(".")[0]
        python_files = [name for name in scene.plan.files if name.endswith(".py")]
        ignored = _file_of(stem, (n for n in scene.ignored if n.endswith((".py", ".so"))))
        present = _file_of(stem, python_files)
        if present and (scene.room.copy / present).exists():
            yield Finding(
                f"{module} can't be imported, although {present} is there. "
                "Install the project in its .venv, or put PYTHONPATH in the command",
                is_obstacle=True,
            )
        elif ignored:
            yield scene.lacks(ignored)
        elif (stem != top and _file_of(top, python_files)) or _is_projects(scene, top):
            yield Finding(f"the module {module} isn't in the project")
        else:
            yield _not_installed(top)


def _is_projects(scene: Scene, module: str) -> bool:
    """Whether a module that is nowhere was once here, or has tests named after it."""
    names = scene.plan.files
    manifests = (
        name for name in names if re.search(r"requirements.*\.txt|pyproject|setup\.", name)
    )
    if any(re.search(rf"(?i)\b{module}\b", scene.read(name)) for name in manifests):
        return False
    if _file_of(module, names) or _file_of(f"test_{module}", names):
        return True
    with suppress(GitError):
        paths = (f":(glob)**/{module}.py", f":(glob)**/{module}/__init__.py")
        return bool(git(scene.plan.roots[0], scene.environ, "rev-list", "-1", "HEAD", "--", *paths))
    return False


def _node(scene: Scene) -> Iterator[Finding]:
    for groups in _distinct(scene, _NODE):
        name = "".join(groups)
        stem = re.sub(r"^(?:\.{1,2}/|[@~]/)+|\.[cm]?[jt]sx?$|/$", "", name)
        is_path = name.startswith((".", "/", "@/", "~/")) or name.endswith(SOURCE)
        if "node_modules/" in name:
            package = name.rpartition("node_modules/")[2]
            built = _file_of(re.sub(r"^(?:@[^/]+/)?[^/]+/|\.\w+$", "", package), scene.ignored)
            yield scene.lacks(built) if built else _not_installed(package)
        elif not is_path:
            yield _not_installed(name)
        elif ignored := _file_of(stem, scene.ignored):
            yield scene.lacks(ignored)
        elif re.match(r"(?:dist|build)(?:/|$)", stem):
            yield Finding(f"{name} isn't built. Put the build in the command", is_obstacle=True)
        else:
            yield Finding(f"the module {name} isn't in the project")


def _compiled(scene: Scene) -> Iterator[Finding]:
    sources = [name for name in scene.ignored if name.endswith((".go", ".rs"))]
    for groups in _distinct(scene, _COMPILED):
        if ignored := _file_of("".join(groups).rpartition("/")[2], sources):
            yield scene.lacks(ignored)
    for (symbol,) in _distinct(scene, r"undefined: (?:\w+\.)?(\w+)"):
        definition = rf"(?m)^(?:func|var|const|type) {symbol}\b"
        yield from (scene.lacks(n) for n in sources if re.search(definition, scene.read(n)))


def _distinct(scene: Scene, pattern: str) -> list[tuple[str, ...]]:
    return [*dict.fromkeys(found.groups("") for found in re.finditer(pattern, scene.errors))][
        :_MOST
    ]


def _file_of(stem: str, names: Iterable[str]) -> str | None:
    """The shallowest of ``names`` that is the module ``stem``, or lies in that package."""
    is_module = re.compile(rf"(?:^|/){re.escape(stem)}(?:$|\.[^/]+$|/)").search
    found = (name for name in names if is_module(name) and not name.startswith("build/lib"))
    return min(found, key=lambda name: (name.count("/"), name), default=None)


def _not_installed(name: str) -> Finding:
    text = f"dependency missing: {name} isn't installed. Install the project's dependencies"
    return Finding(text, is_obstacle=True)
