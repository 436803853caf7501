"""The Python interpreter, which runs a runner's module or Django's ``manage.py``."""

import posixpath
import shlex
import tomllib
from collections.abc import Sequence
from pathlib import Path

from verify.runners.arguments import Refused
from verify.runners.runner import Build, Inner, Project, Runner

# pip and uv build in an environment of their own, so the project's seldom has what that takes.
_BUILD_IN_PLACE = """
uv pip install -q --offline --target .build-tools -- {needs} 2>/dev/null ||
    python -m pip install -q --retries 0 --target .build-tools -- {needs} ||
    UV_OFFLINE=0 uv pip install -q --target .build-tools -- {needs}
PYTHONPATH=.build-tools python setup.py build_ext --inplace
status=$?
rm -rf .build-tools
exit $status
"""


def runs_module(interpreter: Runner, arguments: Sequence[str]) -> Inner:
    """Unwrap ``python`` or ``coverage run``."""
    words = interpreter.after_flags(arguments)
    is_module = "-m" in arguments[: len(arguments) - len(words)]
    if is_module:
        return Inner(command=words)
    if words and posixpath.basename(words[0]) == "manage.py":
        interpreter.operands(words[:1])
        return Inner(command=["manage.py", *words[1:]])
    raise Refused(f"{interpreter.name} runs only `-m RUNNER` or `manage.py test`")


def _find_extension_build(project: Project) -> Build | None:
    """Find how the extension modules that lie beside their source were compiled."""
    for name in project.ignored:
        if not name.endswith(".so") or not (".cpython-" in name or ".abi3." in name):
            continue
        folder = name
        while folder:
            folder = posixpath.dirname(folder)
            if posixpath.join(folder, "setup.py") in project.files:
                command = _BUILD_IN_PLACE.format(needs=shlex.join(_needs(project.root / folder)))
                return Build(command, folder or ".", "python setup.py build_ext --inplace", True)
    return None


def _needs(folder: Path) -> list[str]:
    try:
        pyproject = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))
        return [str(need) for need in pyproject["build-system"]["requires"]]
    except (OSError, ValueError, LookupError, TypeError):
        return ["setuptools"]


RUNNERS = (
    Runner(
        "python",
        takes_value="-W -X",
        unwrap=runs_module,
        environment={"PYTHONDONTWRITEBYTECODE": "1", "PIP_REQUIRE_VIRTUALENV": "1"},
        inherits="PYTHONPATH PYENV_ROOT PYENV_VERSION CONDA_PREFIX",
        home_folders=".local/lib",
        build=_find_extension_build,
        absent=r"No matching distribution found.*",
    ),
)
