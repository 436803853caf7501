"""Recognise a command as a check. This knows far more tools than the verifier will run."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise

from scanner.proofs import Kind
from scanner.shell import is_assignment, split
from verify.commands.tasks import kinds_of_task
from verify.runners import RUNNERS

KINDS: tuple[Kind, ...] = ("tests", "lint", "types", "build")
Kinds = tuple[Kind, ...]

_WITHOUT_A_RUNNER: dict[Kind, str] = {
    "tests": "doctest nose2 nosetests behave tap tape jasmine karma uvu cucumber pest paratest "
    "bats gotestsum ginkgo prove busted cargo-nextest",
    "lint": "pylint pyflakes pycodestyle isort bandit oxlint "
    "stylelint standard xo golangci-lint staticcheck gofmt rubocop shellcheck hadolint "
    "yamllint markdownlint markdownlint-cli2 actionlint swiftlint ktlint detekt clang-tidy phpcs "
    "lint-imports sqlfluff tflint luacheck",
    "types": "pyre pytype pyrefly ty tsgo svelte-check phpstan psalm srb",
    "build": "build webpack rollup esbuild tsup ninja msbuild gcc g++ clang clang++ javac rustc "
    "sphinx-build compileall py_compile",
}
_KIND_OF_TOOL = {tool: kind for kind, tools in _WITHOUT_A_RUNNER.items() for tool in tools.split()}
_KIND_OF_TOOL |= {
    name: runner.kind
    for runner in RUNNERS
    for name in (runner.program, *runner.aliases.split())
    if runner.kind
}
_PACKAGE_MANAGERS = frozenset(("npm", "pnpm", "yarn", "bun"))
_TASK_RUNNERS = _PACKAGE_MANAGERS | frozenset(
    "make gmake just task rake go cargo mvn mvnw gradle gradlew dotnet swift mix deno bazel "  # noqa: SIM905
    "bazelisk sbt lein stack cabal dart flutter zig composer turbo nx lerna ng next vite astro "
    "nuxt playwright cypress rails hatch pdm rye pixi poe invoke mise meson cmake xcodebuild "
    "docker mkdocs dune forge react-scripts uv poetry terraform django-admin".split()
)
_LAUNCHERS = frozenset(
    "npx bunx uvx pnpx time timeout nice env command exec sudo xvfb-run nohup stdbuf cross-env "  # noqa: SIM905
    "dotenv c8 nyc corepack do then else if { !".split()
)
_RUNS = frozenset(
    "uv poetry pdm pipenv hatch rye pixi conda mamba micromamba pipx coverage bundle npm pnpm "  # noqa: SIM905
    "yarn bun docker docker-compose podman mise".split()
)
INTERPRETERS = r"python[\d.]*|pypy3?|py|bash|sh|zsh|node|tsx|ts-node|ruby|php|perl"
_NO_CHECK = frozenset(
    "--version --help -h --collect-only --co --listTests --dry-run --init --fixtures --markers "  # noqa: SIM905
    "--showConfig --no-run -list --list".split()
)
_JAVA_BUILDERS = ("mvn", "mvnw", "gradle", "gradlew")
_TAKE_A_VALUE = (
    "--workspace",
    "--filter",
    "-F",
    "-C",
    "-f",
    "--prefix",
    "--cwd",
    "--dir",
    "-pl",
    "-p",
    "-x",
)
_SUBCOMMANDS: dict[tuple[str, str], Kinds] = {
    ("cargo", "check"): ("types", "build"),
    ("npm", "t"): ("tests",),
    ("cypress", "run"): ("tests",),
}
_CHORES = frozenset(
    "install i ci add remove uninstall update init new create get mod view info why list ls "  # noqa: SIM905
    "publish deploy release sync lock".split()
)


@lru_cache(maxsize=256)
def kinds_of_line(line: str) -> Kinds:
    """What a shell line checks, tests first."""
    return merged(kinds_of(command.argv) for command in split(line))


def merged(groups: Iterable[Kinds]) -> Kinds:
    found = {kind for kinds in groups for kind in kinds}
    return tuple(kind for kind in KINDS if kind in found)


def kinds_of(argv: Sequence[str], depth: int = 0) -> Kinds:
    """What one command checks; nothing if it is no check."""
    words = list(dropwhile(is_assignment, argv[:200]))
    if not words or depth > 4 or _NO_CHECK.intersection(words):
        return ()
    name, rest = words[0].rpartition("/")[2], words[1:]
    if name in _KIND_OF_TOOL and (name != "build" or depth):
        return _of_tool(name, rest)
    if name in ("tox", "nox"):
        return merged(map(kinds_of_task, rest)) or ("tests",)
    if name in ("pre-commit", "prek"):
        return ("lint", "types") if "run" in rest else ()
    if name == "mesh":
        return kinds_of(rest[rest.index("--") + 1 :], depth + 1) if "--" in rest else ()
    if re.fullmatch(INTERPRETERS, name):
        return _of_interpreter(rest, depth)
    return _of_wrapper(words[0], rest, depth)


def _of_wrapper(program: str, rest: list[str], depth: int) -> Kinds:
    """What a launcher, a task runner or a script of the project's checks."""
    name = program.rpartition("/")[2]
    launches = name in _LAUNCHERS or (name in _RUNS and {"run", "exec", "dlx", "x"} & {*rest[:4]})
    if launches and (kinds := _of_launched(rest, depth)):
        return kinds
    if name in _PACKAGE_MANAGERS - {"npm"} and rest[:1] and rest[0] in _KIND_OF_TOOL:
        return kinds_of(rest, depth + 1) or _of_tasks(name, rest)
    if name in _TASK_RUNNERS:
        return _of_tasks(name, rest)
    return _of_script(program, rest) if "/" in program else ()


def _of_tool(name: str, rest: list[str]) -> Kinds:
    if name in ("tsc", "tsgo") and "--noEmit" not in rest:
        return ("types", "build")
    formats = name in ("black", "isort", "prettier") or rest[:1] == ["format"]
    if formats and not {"--check", "--check-only", "-c", "--diff"}.intersection(rest):
        return ()
    return (_KIND_OF_TOOL[name],)


def _of_launched(rest: list[str], depth: int) -> Kinds:
    for index, word in enumerate(rest[:12]):
        if word in ("echo", "printf", "cat", "grep", "which", "pip", "-v", "ls"):
            break
        is_value = index and rest[index - 1] in ("--with", "--group", "--extra", "--from", "-p")
        if not is_value and (kinds := kinds_of(rest[index:], depth + 2)):
            return kinds
    return ()


def _of_interpreter(rest: list[str], depth: int) -> Kinds:
    if "--test" in rest:
        return ("tests",)
    for index, word in enumerate(rest):
        after = rest[index + 1 :]
        if word == "-m":
            return kinds_of(after, depth + 1)
        if word in ("-c", "-lc", "-e"):
            inner = split(after[0]) if after and word != "-e" else []
            return merged(kinds_of(command.argv, depth + 1) for command in inner)
        if not word.startswith("-") and rest[index - 1] not in ("-W", "-X"):
            return kinds_of([word, *after], depth + 1) or _of_script(word, after)
    return ()


def _of_script(path: str, rest: list[str]) -> Kinds:
    name = path.rpartition("/")[2]
    if not path.isascii() or re.search(r"\.(?!sh$|bash$|py$|[cm]?[jt]s$|rb$|pl$|php$)\w+$", name):
        return ()
    kinds = kinds_of_task(name) or (kinds_of_task(rest[0]) if rest and rest[0].isalpha() else ())
    return kinds or (KINDS[:3] if path.endswith("ci/run") else ())


def _of_tasks(name: str, rest: list[str]) -> Kinds:
    tasks = _tasks_among(rest)
    first = tasks[0] if tasks else ""
    if name in _JAVA_BUILDERS and {"install", "package", "build"} & {*tasks}:
        skips = "-x" in rest or any("skip" in word for word in rest)
        return ("build",) if skips else ("tests", "build")
    if first in _CHORES and name not in ("make", "just", "task"):
        return ()
    if (name, first) in _SUBCOMMANDS:
        return _SUBCOMMANDS[name, first]
    if name in ("go", "cargo", "docker", "dotnet", "uv", "poetry"):
        return kinds_of_task(first)
    if name in ("make", "gmake"):
        return _of_targets(tasks)
    if "--build" in rest:
        return ("build",)
    if name in _PACKAGE_MANAGERS:
        tasks = [task for task in tasks if task not in ("run", "run-script")]
        tasks = tasks[2:3] if first == "workspace" else tasks[:1]
    return merged(map(kinds_of_task, tasks))


def _tasks_among(words: list[str]) -> list[str]:
    tasks = []
    for previous, word in pairwise(["", *words]):
        if word == "--":
            break
        if not (word.startswith(("-", "+")) or previous in _TAKE_A_VALUE or "=" in word):
            tasks.append(word)
    return tasks


def _of_targets(targets: list[str]) -> Kinds:
    if targets == ["clean"]:
        return ()
    if all(target in ("all", "clean") or target.isdigit() for target in targets):
        return ("build",)
    return merged(map(kinds_of_task, targets))
