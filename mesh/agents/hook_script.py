"""The script that hooks run for an agent whose settings take only one line of shell."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from mesh import client
from mesh.agents.hook_tables import Hooks, HookTable
from mesh.agents.settings_files import Json, SettingsFile
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.runtime.launcher import launcher_file, write_launcher
from scanner.errors import BadInput
from scanner.files import write_atomically

# `python missing.py` exits 2, which blocks the user. A failed import here exits 0.
# An upgrade to a newer Python moves the package, and `site` then finds it again.
BOOTSTRAP = """\
import sys
sys.path.append(sys.argv[1])
try: import mesh_hook
except Exception:
    try: import site; site.main(); from mesh.client import mesh_hook
    except Exception: sys.exit()
mesh_hook.main(*sys.argv[2:])"""

_NAME = "dialog-mesh-hook"

HOOKS = HookTable(_NAME)


def script_file(home: Home) -> Path:
    return home.root / _NAME


def hook_line(home: Home, agent: str, event: str) -> str:
    return if_present(shlex.quote(str(script_file(home))), agent, event)


def if_present(quoted_program: str, *arguments: str) -> str:
    """Return a line of shell that runs the program, or does nothing if it is gone.

    An agent reports a missing program at every event, or denies every tool call. With ``exec``
    the agent is our parent.
    """
    return f"test -x {quoted_program} || exit 0; exec {quoted_program} {shlex.join(arguments)}"


def mcp_server(home: Home) -> Json:
    """Return the settings entry that starts our MCP server.

    Such a server starts with a bare environment.
    """
    environ = {"MESH_HOME": str(home.root), **home.agent_folders}
    return {"command": str(launcher_file(home)), "args": ["mcp"], "env": environ}


def write_scripts(home: Home) -> None:
    write_launcher(home.create())
    write_atomically(script_file(home), _script(home), 0o700)


def examine_syntax(files: list[SettingsFile], agent: str) -> Iterator[Finding]:
    for file in files:
        try:
            file.read()
        except BadInput as error:
            fix = f"Fix the file, then run `mesh install --agent {agent}`."
            yield Finding(agent, "problem", str(error), fix)


def examine_hooks(home: Home, file: SettingsFile, wanted: Hooks, agent: str) -> Iterator[Finding]:
    fix = f"Run `mesh install --agent {agent}`."
    script = script_file(home)
    if HOOKS.installed(file.read()) != wanted:
        message = f"the hooks in {file.path} were edited, or written for another installation"
        yield Finding(agent, "problem", message, fix)
    elif not script.exists():
        yield Finding(agent, "problem", f"its hooks run {script}, which is gone", fix)
    else:
        yield Finding(agent, "ok", f"hooks are installed in {file.path}")


def _script(home: Home) -> str:
    python = shlex.quote(sys.executable)
    start = shlex.join(["-I", "-S", "-c", BOOTSTRAP, os.path.dirname(client.__file__)])
    return (
        "#!/bin/sh\n"
        "# Hands the event $2 of the agent $1 to Dialog Mesh.\n"
        f"[ -x {python} ] || exit 0\n"
        f'exec {python} {start} "$2" {shlex.quote(str(home.root))} "$1"\n'
    )
