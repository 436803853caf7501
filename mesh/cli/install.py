"""``mesh install`` and ``mesh uninstall``."""

import contextlib
import shutil
from pathlib import Path
from typing import Annotated

import typer

from mesh.agents import AGENTS, DEFAULT
from mesh.agents.agent import Agent, Extras
from mesh.agents.claude import plugin
from mesh.agents.hook_script import script_file
from mesh.agents.settings_files import SettingsFile
from mesh.cli.terminal import AsJson, emit, is_interactive, open_workspace, say, warn
from mesh.dialogs.caller import identify
from mesh.runtime import processes
from mesh.runtime.home import Home
from scanner.errors import BadInput
from verify.run.copy.slots import plain_folder

_OWN_FOLDERS = (
    "journal",
    "cache",
    "hosts",
    "run",
    "logs",
    "bin",
    "said",
    "snapshots",
    "acceptance",
)

Agents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="|".join(AGENTS), help="The agent. You may name several."),
]


def install(
    names: Agents = None,
    statusline: Annotated[
        bool, typer.Option("--statusline", help="Also fill the status line, unless you have one.")
    ] = False,
    permissions: Annotated[
        bool,
        typer.Option("--permissions", help="Also let agents read and answer mail unprompted."),
    ] = False,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Also let our commands out of Claude Code's sandbox.")
    ] = False,
    link_plugin: Annotated[Path | None, typer.Option(hidden=True)] = None,
    as_json: AsJson = False,
) -> None:
    """Add our hooks to an agent's settings, keeping a backup.

    Without --agent, that is Claude Code. It is safe to run again.

    Example: mesh install --agent claude --agent codex --permissions
    """
    if link_plugin:
        plugin.write_link(link_plugin)
        return
    agents = _named(names) if names else [DEFAULT]
    workspace = open_workspace(scan=False)
    home, caller = workspace.home, identify(workspace)
    if permissions or sandbox:
        caller.require_person("add permission rules")
    extras = Extras(statusline, permissions, sandbox)
    may_ask = is_interactive() and caller.is_person and not as_json
    is_first = not any(agent.is_installed(home) for agent in AGENTS.values())

    _warn_of_idle_extras(extras, agents)

    changed = False
    for agent in agents:
        is_new = not agent.is_installed(home)
        chosen = offer_extras(agent, home, extras) if may_ask and is_new else extras
        changed |= install_for(agent, home, chosen, is_quiet=as_json)
    if as_json:
        emit({"settings": str(agents[0].settings_path(home)), "changed": changed})
    elif is_first:
        say("Next: `mesh init` in each project whose claims may be re-run.")


def offer_extras(agent: Agent, home: Home, extras: Extras) -> Extras:
    for name, question in agent.offers(home).items():
        if not getattr(extras, name) and typer.confirm(question, default=name == "statusline"):
            extras = extras._replace(**{name: True})
    return extras


def install_for(agent: Agent, home: Home, extras: Extras, is_quiet: bool = False) -> bool:
    path, was_installed, offered = (
        agent.settings_path(home),
        agent.is_installed(home),
        agent.offers(home),
    )
    changed = agent.install(home, extras)
    for doubt in agent.doubts(home, extras):
        warn(doubt)
    if is_quiet:
        return changed
    if not was_installed:
        say(f"Added the hooks to {path}.")
    else:
        say(f"Updated the hooks in {path}." if changed else f"The hooks are already in {path}.")
    if not was_installed:
        _say_what_else_changed(agent, home)
    still_offered = agent.offers(home)
    for name in offered:
        if name not in still_offered:
            say(f"Added {_EXTRAS[name]}.")
        elif not was_installed:
            flags = f"--{name}" if agent is DEFAULT else f"--agent {agent.name} --{name}"
            say(f"`mesh install {flags}` adds {_EXTRAS[name]}.")
    if agent.first_step and not was_installed:
        say(agent.first_step)
    return changed


def _say_what_else_changed(agent: Agent, home: Home) -> None:
    server_path = agent.server_path(home)
    if server_path:
        say(f"Added the MCP server to {server_path}.")
    for path in dict.fromkeys(filter(None, (agent.settings_path(home), server_path))):
        if (backup := SettingsFile(path).backup).exists():
            say(f"The file as it was is kept at {backup}.")


_EXTRAS = {
    "statusline": "a status line with deadlines and refuted claims",
    "permissions": "rules that let agents read mail and answer contracts without a prompt",
    "sandbox": "exceptions that let our commands out of the Bash sandbox",
}


def _warn_of_idle_extras(extras: Extras, agents: list[Agent]) -> None:
    for name, is_wanted in extras._asdict().items():
        if is_wanted and not any(name in agent.extras for agent in agents):
            warn(f"--{name} adds nothing for {' or '.join(agent.title for agent in agents)}.")


def uninstall(
    names: Agents = None,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete our journal, cache and settings.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Remove what `mesh install` added, and stop our processes.

    Without --agent, that is for every agent. Notes are never deleted.

    Example: mesh uninstall --purge
    """
    workspace = open_workspace(scan=False)
    home = workspace.home
    identify(workspace).require_person("uninstall the hooks")
    agents = _named(names) if names else list(AGENTS.values())
    staying = [one.title for one in AGENTS.values() if one not in agents and one.is_installed(home)]
    if purge and staying:
        raise BadInput(f"{staying[0]} still needs our state. Leave out --agent, or --purge.")

    changed, failures = _uninstall_each(agents, home)
    if not as_json:
        for agent in changed:
            say(f"Removed what we had added to {agent.settings_path(home)}.")
    if failures:
        raise failures[0]
    stopped = 0
    if not staying:
        # A running session keeps its hooks, and would start our processes again.
        script_file(home).unlink(missing_ok=True)
        stopped = processes.end_all(home)
    if purge:
        _purge(home)
    if DEFAULT in agents and plugin.is_enabled(home):
        warn(f"the plugin still runs our hooks. `claude plugin uninstall {plugin.PLUGIN}` ends it.")
    if as_json:
        emit({"settings": str(agents[0].settings_path(home)), "changed": bool(changed)})
        return
    if not changed:
        say("No hooks were installed.")
    _say_what_stays(home, stopped, staying, purge)


def _say_what_stays(home: Home, stopped: int, staying: list[str], purge: bool) -> None:
    if stopped:
        say(f"Stopped {stopped} of our processes.")
    if staying:
        say(f"The hooks of {' and '.join(staying)} stay.")
    else:
        say("Deleted our state." if purge else f"State stays in {home.root}. --purge deletes it.")
    if purge and (kept := sorted(path.name for path in home.root.glob("*"))):
        say(f"Kept in {home.root}: {', '.join(kept)}.")


def _uninstall_each(agents: list[Agent], home: Home) -> tuple[list[Agent], list[Exception]]:
    """Uninstall for each agent, and return those that changed and the errors.

    One agent's broken file doesn't hold up the others, and is no failure if we aren't in it.
    """
    changed, failures = [], list[Exception]()
    for agent in agents:
        try:
            if agent.uninstall(home):
                changed.append(agent)
        except (BadInput, OSError) as error:
            if agent.is_installed(home):
                failures.append(error)
    return changed, failures


def _named(names: list[str]) -> list[Agent]:
    for name in names:
        if name.lower() not in AGENTS:
            raise BadInput(f'there is no agent "{name}". Name one of {", ".join(AGENTS)}.')
    return list(dict.fromkeys(AGENTS[name.lower()] for name in names))


def _purge(home: Home) -> None:
    """Delete by name: ``MESH_HOME`` holds approved memory too, and perhaps the user's files."""
    for name in _OWN_FOLDERS:
        shutil.rmtree(home.root / name, ignore_errors=True)
    shutil.rmtree(plain_folder(home.cache), ignore_errors=True)
    home.config.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        home.root.rmdir()
