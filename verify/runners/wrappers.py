"""See through ``uv run``, ``npx``, package scripts and ``make`` to the check that they start."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.commands.kinds import kinds_of_task
from verify.runners import RUNNERS, node
from verify.runners.runner import Refused, inside, read_flags

_LAUNCHER_FLAGS = {
    "uv run": "-q --quiet --frozen --locked --no-sync --offline --dev --all-extras --all-groups "
    "--all-packages --extra= --group= --package= --active",
    "poetry run": "",
    "npx": "--no-install --no --offline",
    "npm exec": "--no --offline",
    "pnpm exec": "",
    "yarn exec": "",
}
_SCRIPT_FLAGS = {
    "npm": "-s --silent -w= --workspace= --workspaces -ws --prefix=",
    "pnpm": "-s --silent -r --recursive -w --workspace-root -F~ --filter~ -C= --dir=",
    "yarn": "-s --silent --cwd=",
}
_MAKE_FLAGS = "-s --silent -k --keep-going -B -j? --jobs? -C= -f= --no-print-directory"
_RISKY_TASK = (
    r"(?:^|[-_:.])(?:deploy|publish|release|install|push|upload|migrate|seed|reset|drop|fix|write"
    r"|update|watch|serve|prod|production|staging|live|clean|setup|docker|ui)(?:$|[-_:.])"
    r"|^(?:fmt|format)$"
)
_ANY_VARIABLES = " ".join(runner.variables for runner in RUNNERS)
_ANY_NODE_FLAGS = " ".join(runner.flags for runner in node.RUNNERS)


@dataclass(frozen=True, slots=True)
class Call:
    """What an accepted command turns out to start."""

    tool: str
    variables: str
    operands: tuple[str, ...] = ()
    script: str | None = None
    """The ``package.json`` script, whose text can only be checked in a checkout."""


def identify(argv: Sequence[str], *, launched: bool = False) -> Call:
    """Name the check that ``argv`` starts, or raise `Refused`."""
    if not argv:
        raise Refused("it names no program")
    words = [_program(argv[0]), *argv[1:]]
    if re.fullmatch(r"python(?:3(?:\.\d+)?)?", words[0]):
        return _python_module(words[1:])
    for name, flags in _LAUNCHER_FLAGS.items():
        if not launched and (rest := _after(name, words)) is not None:
            return identify(read_flags(name, flags, rest, stop=True), launched=True)
    if words[0] in _SCRIPT_FLAGS and not launched:
        return _package_script(words[0], words[1:])
    if words[0] == "make":
        return _make(words[1:])
    return _runner(words)


def _program(word: str) -> str:
    match = re.fullmatch(
        r"(?:(?:[\w.-]+/)*(?:[\w.-]*env[\w.-]*/bin|node_modules/\.bin)/)?([^/]+)", word
    )
    if not match:
        raise Refused(f"{word} is no known test, lint, type or build runner")
    inside(word)
    return "pytest" if match[1] == "py.test" else match[1]


def _after(name: str, words: Sequence[str]) -> Sequence[str] | None:
    parts = name.split()
    return words[len(parts) :] if list(words[: len(parts)]) == parts else None


def _runner(words: Sequence[str]) -> Call:
    for runner in RUNNERS:
        if (rest := _after(runner.name, words)) is not None:
            return Call(runner.name, runner.variables, tuple(runner.check(rest)))
    raise Refused(f"`{' '.join(words[:2])}` is no known test, lint, type or build command")


def _python_module(arguments: Sequence[str]) -> Call:
    words = list(arguments)
    if "-m" not in words or read_flags("python", "-B -u -b -W~ -X~", words[: words.index("-m")]):
        raise Refused("python runs only as `python -m RUNNER`")
    return _runner(words[words.index("-m") + 1 :])


def _package_script(manager: str, arguments: Sequence[str]) -> Call:
    words = read_flags(manager, _SCRIPT_FLAGS[manager], arguments, stop=True)
    if manager == "yarn" and words[:1] == ["workspace"]:
        words = words[2:]
    explicit = words[:1] in (["run"], ["run-script"])
    if explicit:
        words = read_flags(manager, _SCRIPT_FLAGS[manager], words[1:], stop=True)
    if not words:
        raise Refused(f"`{manager}` alone is no check")
    if manager != "npm" and words[0] == "exec":
        return _runner(words[1:])
    if manager != "npm" and any(runner.name == words[0] for runner in node.RUNNERS):
        return replace(_runner(words), script=words[0])
    script = "test" if words[0] == "t" else words[0]
    is_builtin = script != "test" if manager == "npm" else script in ("ci", "install-test")
    if is_builtin and not explicit:
        raise Refused(f"`{manager} {script}` is no check")
    _check_task(manager, script)
    operands = read_flags(manager, f"{_SCRIPT_FLAGS[manager]} {_ANY_NODE_FLAGS}", words[1:])
    return Call(manager, node.VARIABLES, tuple(operands), script)


def _make(arguments: Sequence[str]) -> Call:
    for target in read_flags("make", _MAKE_FLAGS, arguments):
        if "=" in target:
            raise Refused(f"{target} could change what make runs")
        if target != "all" and not target.isdigit():
            _check_task("make", target)
    return Call("make", _ANY_VARIABLES)


def _check_task(tool: str, name: str) -> None:
    is_plain = re.fullmatch(r"[\w:.-]+", name) and not re.search(_RISKY_TASK, name.lower())
    if not is_plain or not kinds_of_task(name):
        raise Refused(f"`{tool} {name}` isn't named like a test, lint, type or build task")
