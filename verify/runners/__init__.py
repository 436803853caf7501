"""The tools that we know. Each module holds all that we know of one."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module

from verify.runners import others
from verify.runners.runner import Runner

# Where two could build or check a project, they are tried in this order.
_MODULES = """
    npm pnpm yarn bun turbo nx jest vitest mocha ava playwright
    eslint tsc biome prettier nextjs
    python go cargo nextest cmake maven gradle dotnet rspec phpunit
    uv poetry pdm hatch tox nox coverage django pytest unittest
    ruff mypy pyright black flake8
    make just node timeout
"""

RUNNERS: tuple[Runner, ...] = tuple(
    runner for name in _MODULES.split() for runner in import_module(f"{__name__}.{name}").RUNNERS
)


TOOLS = (*RUNNERS, *others.KNOWN_BY_NAME)


def beside_manifests(files: Iterable[str], wanted: Callable[[Runner], str]) -> Iterator[str]:
    """Yield the paths that runners list in ``wanted``, beside each manifest among ``files``."""
    by_manifest: dict[str, list[str]] = {}
    for runner in RUNNERS:
        for manifest in runner.manifest.split():
            by_manifest.setdefault(manifest, []).extend(wanted(runner).split())
    for name in files:
        folder, _, base = name.rpartition("/")
        for path in by_manifest.get(base, ()):
            yield f"{folder}/{path}" if folder else path
