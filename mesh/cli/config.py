"""``mesh config``."""

import json
from pathlib import Path

from mesh.cli.terminal import AsJson, emit, open_workspace, table, warn
from mesh.dialogs.caller import identify
from mesh.settings import config as files
from scanner.text.secrets import MASK, mask


def config(as_json: AsJson = False) -> None:
    """Show this project's settings, and where each comes from.

    Example: mesh config
    """
    workspace = open_workspace(scan=False)
    project = identify(workspace).place.project
    settings, own = workspace.settings_of(project), workspace.source(project)
    trust = workspace.state.evidence.trust.get(project)
    sources = dict.fromkeys(workspace.source(None).values, str(workspace.home.config))
    path = str(Path(project, files.PROJECT_FILE))
    sources |= {name: path for name in own.values if not name.startswith(files.RUN_KEYS)}
    sources |= dict.fromkeys(trust.settings if trust else (), "mesh trust")
    rows = [
        {
            "name": name,
            "value": _shown(files.value_of(settings, name)),
            "source": sources.get(name, "default"),
        }
        for name in files.declared()
    ]
    for problem in own.problems:
        warn(str(problem))
    if as_json:
        emit({"settings": rows})
    else:
        table(
            [
                [str(r["name"]), json.dumps(r["value"], ensure_ascii=False), str(r["source"])]
                for r in rows
            ]
        )


def _shown(value: object) -> object:
    if isinstance(value, dict):
        return {k: v if mask(f"{k}={v}") == f"{k}={v}" else MASK for k, v in value.items()}
    return value
