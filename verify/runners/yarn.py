"""yarn, with or without Plug'n'Play."""

import os
import re
from pathlib import Path

from verify.runners import package_json
from verify.runners.runner import Runner, after_run


def _relocate(text: str, old: Path, new: Path) -> str:
    """Rewrite a Plug'n'Play file for a project that has moved from ``old`` to ``new``.

    Plug'n'Play finds yarn's global cache by paths that are relative to the project.
    """

    def from_new(base: str, path: str) -> str:
        real = os.path.normpath(old / base / path)
        return path if Path(real).is_relative_to(old) else os.path.relpath(real, new / base) + "/"

    def moved(found: re.Match[str]) -> str:
        # In a virtual path, a number stands for that many `..`.
        virtual = re.fullmatch(r"((.*)/__virtual__/[^/]+/)(\d+)/(.*)", found[0])
        if virtual is None:
            return from_new(".", found[0])
        path = from_new(virtual[2], "../" * int(virtual[3]) + virtual[4])
        rest = re.sub(r"^(?:\.\./)*", "", path)
        return f"{virtual[1]}{path.count('../')}/{rest}"

    return re.sub(r'(?<="packageLocation": ")[^"]+', moved, text)


RUNNERS = (
    Runner(
        "yarn",
        checks=package_json.checks,
        starts_command=after_run,
        starts_installed_programs=True,
        takes_value="--cwd",
        subcommands="ci",
        unwrap=package_json.runs_script,
        home_folders=".yarn/berry",
        manifest="package.json",
        dependencies=".pnp.cjs .pnp.data.json .pnp.loader.mjs .yarn/cache .yarn/unplugged "
        ".yarn/install-state.gz",
        relocate=_relocate,
        wrong_command=r"Couldn't find a script named .*",
        settings=".yarnrc .yarnrc.yml",
    ),
)
