"""Load the command that was asked for, run it, and print any error in one place."""

import errno
import gc
import importlib
import json
import os
import sys
from typing import Annotated, NoReturn

import typer

from mesh import __version__
from mesh.agents import AGENTS, repair_installs
from mesh.cli.commands import GroupedHelp, targets
from mesh.runtime.home import Home
from scanner.errors import BadInput, MeshError
from scanner.text.quote import printable

_HOW_TO_BEGIN = """\
Dialog Mesh lets your coding agents ask each other for work, and proves that it was done.

  mesh prove    Judge the branch in this folder, test by test. It needs no setup.
  mesh init     Set up your agents and the project in this folder.
  mesh demo     See it all work, in a temporary home.
  mesh --help   List every command."""
_DENIED = (errno.EROFS, errno.EACCES, errno.EPERM)


def build(wanted: str | None = None) -> typer.Typer:
    """Build the program with just the command ``wanted``, or else with every command."""
    app = typer.Typer(name="mesh", cls=GroupedHelp, no_args_is_help=True, rich_markup_mode=None)
    app.callback()(_root)
    for name, target in targets(wanted).items():
        module, attribute = target.split(":")
        command = getattr(importlib.import_module(module), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, cls=GroupedHelp, no_args_is_help=True)
        else:
            app.command(name)(command)
    return app


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8()
    # Most commands end before a collection could free anything worth its time.
    gc.set_threshold(200_000)
    arguments = sys.argv[1:]
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        repair_installs(Home.locate())
        if not arguments and not os.environ.get("_MESH_COMPLETE"):
            if not _has_begun():
                print(_HOW_TO_BEGIN)
                sys.exit(0)
            arguments = ["status"]
        command = typer.main.get_command(build(arguments[0] if arguments else None))
        status = command.main(arguments, "mesh", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(0)
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(130)
    except Exception as error:
        if type(error).__name__ == "NoArgsIsHelpError" and "--json" not in own:
            print(_explain(error), file=sys.stderr)
            sys.exit(BadInput.exit_status)
        _fail(_explain(error), as_json="--json" in own)
    gc.freeze()
    sys.exit(status if isinstance(status, int) else 0)


def _has_begun() -> bool:
    home = Home.locate()
    return home.journal.exists() or any(agent.is_installed(home) for agent in AGENTS.values())


def _version(wanted: bool) -> None:
    if wanted:
        print(f"mesh {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version)
    ] = False,
) -> None:
    """Let coding agents ask each other for work, and prove that it was done.

    Example: mesh prove
    """


def _explain(error: Exception) -> MeshError:
    if isinstance(error, MeshError):
        return error
    if isinstance(error, typer.TyperException):
        return BadInput(error.format_message())
    if isinstance(error, OSError) and error.errno in _DENIED and _is_in_a_session():
        return MeshError(
            f"{error.filename or 'a file'}: {error.strerror}. If you are in a sandbox, use the "
            "mesh MCP tools instead, or ask the user to run `mesh doctor`."
        )
    if isinstance(error, OSError):
        return MeshError(f"{error.filename or 'a file'}: {error.strerror or error}.")
    from mesh.runtime.logs import log_failure

    home = Home.locate()
    log_failure(home, "cli")
    return MeshError(f"unexpected {error!r}. The trace is in {home.logs / 'cli.log'}.")


def _is_in_a_session() -> bool:
    return any(name in os.environ for agent in AGENTS.values() for name in agent.session_variables)


def _fail(error: MeshError, as_json: bool) -> NoReturn:
    message = printable(str(error))
    if as_json:
        print(json.dumps({"error": {"code": error.code, "message": message}}))
    else:
        print(f"mesh: {message}", file=sys.stderr)
    sys.exit(error.exit_status)


def _restart_in_utf8() -> NoReturn:
    """Start this command again in Python's UTF-8 mode.

    Paths are shared through the journal, so every process must spell them alike.
    """
    os.execv(sys.executable, [sys.executable, "-I", "-X", "utf8", "-m", "mesh", *sys.argv[1:]])
