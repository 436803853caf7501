"""Checks of Codex: our hooks, the person's trust in them, and our MCP server."""

import contextlib
import json
import shutil
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mesh import __version__
from mesh.agents.codex.installer import config_file, hooks_file, wanted_hooks
from mesh.agents.hook_script import HOOKS, examine_hooks, examine_syntax
from mesh.agents.json_paths import dig
from mesh.agents.versions import examine_version
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home

TESTED_VERSION = "0.177.3"
HOW_TO_TRUST = "Start `codex`, and trust them when it asks or under /hooks."

_SECONDS = 20
_REQUESTS = (
    {
        "id": 1,
        "method": "initialize",
        "params": {"clientInfo": {"name": "dialog-mesh", "version": __version__}},
    },
    {"method": "initialized"},
    {"id": 2, "method": "hooks/list", "params": {}},
)


def examine(home: Home, folder: Path) -> Iterator[Finding]:
    if broken := list(examine_syntax([hooks_file(folder), config_file(folder)], "codex")):
        yield from broken
        return
    yield from examine_hooks(home, hooks_file(folder), wanted_hooks(home), "codex")
    if not dig(config_file(folder).read(), "mcp_servers", "mesh"):
        message = "it has no mesh MCP server, so its agent can't answer contracts"
        yield Finding("codex", "problem", message, "Run `mesh install --agent codex`.")
    yield examine_version("codex", "codex", "Codex", TESTED_VERSION)
    if program := shutil.which("codex"):
        yield _trust(_listed_hooks(program))


def _trust(listed: list[Any] | None) -> Finding:
    if listed is None:
        message = "Codex didn't say whether our hooks are trusted"
        return Finding("codex", "warning", message, HOW_TO_TRUST)
    ours = [hook for hook in listed if HOOKS.is_ours(hook)]
    if not ours or not all(hook.get("enabled") for hook in ours):
        fix = "Turn them on under /hooks, and remove `features.hooks = false` if it is set."
        return Finding("codex", "problem", "our hooks are turned off", fix)
    if any(hook.get("trustStatus") != "trusted" for hook in ours):
        message = "it skips our hooks until you have trusted them"
        return Finding("codex", "problem", message, HOW_TO_TRUST)
    return Finding("codex", "ok", "our hooks are trusted")


def _listed_hooks(program: str) -> list[Any] | None:
    """Ask Codex, since only it can tell whether a stored hash still fits."""
    with (
        contextlib.suppress(OSError, ValueError, LookupError, TypeError),
        subprocess.Popen(
            [program, "app-server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        ) as server,
    ):
        assert server.stdin and server.stdout
        alarm = threading.Timer(_SECONDS, server.terminate)
        alarm.start()
        try:
            print(*map(json.dumps, _REQUESTS), sep="\n", file=server.stdin, flush=True)
            for answer in map(json.loads, server.stdout):
                if dig(answer, "id") == 2:
                    return list(answer["result"]["data"][0]["hooks"])
        finally:
            alarm.cancel()
            server.terminate()
    return None
