"""The first promise: a program that follows a release's user docs keeps working."""

import asyncio
import shlex
from pathlib import Path

import typer

import mesh
from mesh.cli.main import build
from mesh.mcp import server
from mesh.settings import config
from tests.mesh.test_help import every_command
from tests.release import story

PROMISED = Path(__file__).with_name("interface.txt")
# Users' settings name these files.
POINTED_AT = ("client/mesh_hook.py", "statusline/mesh_statusline.py")

REPORTS = (
    *("status", "inbox", "graph", "ps", "config", "doctor", "tiers --all", "index", "install"),
    *("contract list --all", "contract show cnt_1", "contract show no-such-id"),
    *("claims", "verify", "check -- python -m pytest -q", "recall coupon --all", "audit PLAN.md"),
    *("memory pending", "memory load dependency", "memory verify", "memory graph"),
    *("memory history", "memory propose 'Always squash merges.'", "layers list", "gate ../web"),
    *("drift list", "drift stats", "drift score --command 'git push -f origin main'"),
    *("join", "trust", "send web hello", "handoff done", "pause", "resume"),
    *("log", "conflicts", "land", "memory list", "init --yes", "report", "prove"),
)


def declared():
    for words, command in every_command(typer.main.get_command(build())):
        name = " ".join(("mesh", *words))
        yield name
        options = (p for p in command.params if p.param_type_name == "option")
        yield from (f"{name} {flag}" for option in options for flag in option.opts)
    yield from (f"setting {name}" for name in config.declared())
    for tool in asyncio.run(server.build().list_tools()):
        yield f"tool {tool.name}({', '.join(tool.input_schema.get('required', ()))})"
        yield from (f"tool {tool.name} {name}" for name in tool.input_schema["properties"])
    yield from (f"python mesh.{name}" for name in mesh.__all__)
    package = Path(mesh.__file__).parent
    yield from (f"file mesh/{name}" for name in POINTED_AT if (package / name).exists())


def keys(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")


def printed(stage, checkout):
    for report in REPORTS:
        own, dashes, rest = report.partition(" -- ")
        output = stage.mesh(*shlex.split(f"{own} --json{dashes}{rest}"), cwd=checkout).json
        words = own.split()[: 2 if own.startswith(("contract", "memory", "layers", "drift")) else 1]
        name = "on failure" if "error" in output else " ".join(words)
        # `status` shows each contract as `contract list` does.
        shown = (k for k in keys(output) if name != "status" or not k.startswith(".contracts["))
        yield from (f"json {name} {key}" for key in shown)


def test_the_interface_is_the_promised_one(stage, tmp_path):
    _, api = story.play(stage)

    offered = {*declared(), *printed(stage, api.checkout)}

    promised = set(PROMISED.read_text(encoding="utf-8").splitlines())
    (today := tmp_path / PROMISED.name).write_text("\n".join(sorted(offered)) + "\n", "utf-8")
    assert promised - offered == set(), "keep these, or give the upgrade step in CHANGELOG.md"
    assert offered - promised == set(), f"to promise these too, copy {today}"
