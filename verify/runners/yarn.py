"""yarn, with or without Plug'n'Play."""

from verify.runners import node, package_json
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "yarn",
        "-s --silent --cwd=",
        variables=node.VARIABLES,
        subcommands="ci",
        unwrap=package_json.runs_script,
        home_folders=".yarn/berry",
        manifest="package.json",
        dependencies=".pnp.cjs .pnp.loader.mjs .yarn/cache .yarn/unplugged .yarn/install-state.gz",
        misfit=r"Couldn't find a script named .*",
    ),
)
