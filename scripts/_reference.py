"""Write the files that repeat what the code declares, or check that they are current."""

import argparse
import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from mesh import __version__
from mesh.agents.claude.plugin import plugin_hooks
from mesh.cli.main import build
from mesh.settings import config

ROOT = Path(__file__).resolve().parent.parent

HEADER = """\
# Reference

`scripts/reference` generates this page from the code.

| Exit status | Meaning |
|---|---|
| 0 | Fine |
| 1 | A finding: something is refuted, blocked or overdue, or `mesh doctor` found a problem |
| 2 | Wrong usage, bad input, or not permitted |
| 3 | Nothing is refuted, but something is unverifiable |
| 4 | Our own failure |

With `--json` a command prints one object on stdout. On failure that is
`{"error": {"code": ..., "message": ...}}`.

## Commands
"""
SETTINGS = """\
## Settings

Settings go in `config.toml` in `$MESH_HOME`. Those marked "yes" may also go in a project's
`.mesh.toml`. `mesh config` shows each value with its source.

| Setting | Default | Project | Meaning |
|---|---|---|---|"""
MANIFEST = {
    "name": "mesh",
    "version": __version__,
    "description": "Contracts, verified claims and recall between coding agents",
    "author": {"name": "Dialog Mesh"},
    "license": "MIT",
}


def command_lines(command: Any, name: str) -> Iterator[str]:
    summary, _, example = inspect.cleandoc(command.help or "").partition("Example:")
    parameters = [p for p in command.params if not getattr(p, "hidden", False)]
    arguments = [p for p in parameters if p.param_type_name == "argument"]
    yield f"### `{' '.join([name, *(p.metavar or p.name.upper() for p in arguments)])}`\n"
    yield f"{summary.strip()}\n"
    yield f"```sh\n{example.strip()}\n```\n"
    if rows := [option_row(p, typer.Context(command)) for p in parameters if p not in arguments]:
        yield "\n".join(["| Option | Meaning |", "|---|---|", *rows, ""])
    for child, subcommand in getattr(command, "commands", {}).items():
        if not subcommand.hidden:
            yield from command_lines(subcommand, f"{name} {child}")


def option_row(option: Any, context: typer.Context) -> str:
    usage = option.get_help_record(context)[0]
    remarks = (
        option.help,
        option.required and "Required.",
        option.multiple and "May be repeated.",
        not option.is_flag and option.default is not None and f"Default: `{option.default}`.",
    )
    return row(f"`{usage}`", " ".join(remark for remark in remarks if remark))


def setting_rows() -> Iterator[str]:
    for name, field in config.declared().items():
        doc, choices = field.metadata["doc"], field.metadata["choices"]
        doc += f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        default = json.dumps(config.default_of(name), ensure_ascii=False)
        yield row(f"`{name}`", f"`{default}`", "yes" if field.metadata["project"] else "", doc)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def generated() -> dict[str, str]:
    commands = command_lines(typer.main.get_command(build()), "mesh")
    return {
        "docs/reference.md": "\n".join([HEADER, *commands, SETTINGS, *setting_rows(), ""]),
        "plugin/hooks/hooks.json": json.dumps(plugin_hooks(), indent=2) + "\n",
        "plugin/.claude-plugin/plugin.json": json.dumps(MANIFEST, indent=2) + "\n",
    }


def main() -> int:
    parser = argparse.ArgumentParser("scripts/reference", description=__doc__)
    parser.add_argument("--check", action="store_true", help="Fail if a file is outdated.")
    only_check, status = parser.parse_args().check, 0
    for name, text in generated().items():
        path = ROOT / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if only_check:
            print(f"{name} is outdated. Run scripts/reference.", file=sys.stderr)
            status = 1
        else:
            path.write_text(text, encoding="utf-8")
            print(f"Wrote {name}")
    return status


if __name__ == "__main__":
    sys.exit(main())
