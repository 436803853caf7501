"""Tools that we know only by name. That tells what a command checks, but not how to run it."""

from collections.abc import Sequence

from scanner.proofs import Kind
from verify.runners import tsc
from verify.runners.runner import Runner, after_run, always, lints_with_check_flag
from verify.runners.tasks import Kinds, by_own_tasks, by_subcommand, by_tasks

_CHECKERS: dict[Kind, str] = {
    "tests": "doctest nose2 nosetests behave tap tape jasmine karma uvu cucumber pest paratest "
    "bats gotestsum ginkgo prove busted cargo-nextest",
    "lint": "pylint pyflakes pycodestyle bandit oxlint stylelint standard xo golangci-lint "
    "staticcheck gofmt rubocop shellcheck markdownlint markdownlint-cli2 swiftlint ktlint detekt "
    "clang-tidy phpcs lint-imports sqlfluff tflint luacheck",
    "types": "pyre pytype pyrefly ty svelte-check phpstan psalm srb",
    "build": "build webpack rollup esbuild tsup ninja msbuild gcc g++ clang clang++ javac rustc "
    "sphinx-build compileall py_compile",
}
_LINTERS_OF_OTHER_FILES = {
    "yamllint": r".*\.ya?ml",
    "actionlint": r"\.github/workflows/.*",
    "hadolint": r"(?:.*/)?Dockerfile[^/]*",
    "jsonlint": r"(?!.*package\.json).*\.json",
    "htmlhint": r".*\.html",
}
_TASK_RUNNERS = (
    "rake swift mix deno bazel bazelisk sbt lein stack cabal dart flutter zig lerna ng vite astro "
    "nuxt rails poe invoke meson xcodebuild mkdocs dune forge react-scripts terraform"
)
_LAUNCHERS = (
    "pnpx time nice env command exec sudo xvfb-run nohup stdbuf cross-env dotenv c8 nyc corepack "
    "do then else if { !"
)
_LAUNCH_AFTER_RUN = "pipenv conda mamba micromamba pipx docker-compose podman"
_LAUNCH_OR_RUN_TASKS = "rye pixi mise"


def _cypress_checks(arguments: Sequence[str]) -> Kinds:
    return ("tests",) if "run" in arguments[:1] else ()


def _hooks_check(arguments: Sequence[str]) -> Kinds:
    return ("lint", "types") if "run" in arguments else ()


KNOWN_BY_NAME = (
    *(Runner(name, kind) for kind, names in _CHECKERS.items() for name in names.split()),
    *(Runner(name, "lint", also_reads=files) for name, files in _LINTERS_OF_OTHER_FILES.items()),
    *(Runner(name, checks=by_tasks) for name in _TASK_RUNNERS.split()),
    *(Runner(name, starts_command=always) for name in _LAUNCHERS.split()),
    *(Runner(name, starts_command=after_run) for name in _LAUNCH_AFTER_RUN.split()),
    *(
        Runner(name, checks=by_tasks, starts_command=after_run)
        for name in _LAUNCH_OR_RUN_TASKS.split()
    ),
    Runner("docker", checks=by_subcommand, starts_command=after_run),
    Runner("task", checks=by_own_tasks),
    Runner("isort", "lint", checks=lints_with_check_flag),
    Runner("tsgo", "types", checks=tsc.checks),
    Runner("cypress", checks=_cypress_checks),
    Runner("pre-commit", aliases="prek", checks=_hooks_check),
)
