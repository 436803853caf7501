"""CMake and CTest."""

import posixpath
import re
import shlex
from pathlib import Path

from verify.runners.arguments import value_of
from verify.runners.runner import Build, Project, Runner
from verify.runners.tasks import by_tasks

_CACHE = "CMakeCache.txt"
_CHOICE = r"(?m)^([\w-]+):(BOOL|STRING|UNINITIALIZED)=(.*)$"
_OWN_CHOICES = (
    r"CMAKE_(?:BUILD_TYPE|PREFIX_PATH|(?:C|CXX)_(?:STANDARD|FLAGS|COMPILER))|(?!CMAKE_|CPACK_).*"
)


def _find_build(project: Project) -> Build | None:
    """Configure a new build folder in the place of the author's, with the author's options."""
    folder = _build_folder(project)
    if folder is None:
        return None
    cache = _read(project.root / folder / _CACHE)
    source = _source_folder(project, cache)
    if posixpath.normpath(f"{source}/CMakeLists.txt") not in project.files:
        return None
    configure = ["cmake", "-S", source, "-B", folder]
    if generator := re.search(r"(?m)^CMAKE_GENERATOR:INTERNAL=(.+)$", cache):
        configure += ["-G", generator[1]]
    for name, kind, value in re.findall(_CHOICE, cache):
        if re.fullmatch(_OWN_CHOICES, name) and str(project.root) not in value:
            configure.append(f"-D{name}:{kind}={value}")
    build = f"cmake --build {shlex.quote(folder)}"
    return Build(f"{shlex.join(configure)} && {build} --parallel 2", short=build)


def _build_folder(project: Project) -> str | None:
    named = value_of(project.argv, "--test-dir", "--build")
    if named and {"ctest", "cmake"} & set(project.argv):
        return posixpath.normpath(posixpath.join(project.cwd, named))
    if "ctest" in project.argv and project.cwd != ".":
        return project.cwd
    caches = [name for name in project.ignored if posixpath.basename(name) == _CACHE]
    return posixpath.dirname(min(caches, key=len)) or "." if caches else None


def _source_folder(project: Project, cache: str) -> str:
    found = re.search(r"(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.+)$", cache)
    if found and Path(found[1]).is_relative_to(project.root):
        return Path(found[1]).relative_to(project.root).as_posix()
    return "."


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


RUNNERS = (
    Runner(
        "ctest",
        kind="tests",
        takes_value="--test-dir -R --tests-regex -E --exclude-regex -L -C --build-config "
        "--timeout --no-tests",
        filters="-R -E -L",
        inherits="CC CXX SDKROOT DEVELOPER_DIR PKG_CONFIG_PATH CMAKE_PREFIX_PATH",
        build=_find_build,
        needs_build=True,
        added_flags="--output-junit {report}.xml",
        printed_total=r"tests failed out of (\d+)",
        absent=r"Could NOT find \w+|Could not find a package configuration file provided by \S+",
        settings="CMakeLists.txt CMakePresets.json CTest*.cmake",
    ),
    Runner("cmake", checks=by_tasks, needs="--build"),
)
