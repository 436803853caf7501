"""``mesh memory``: proposing and approving."""

import sys
from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from mesh.cli.terminal import AsJson, emit, is_interactive, open_workspace, say, warn
from mesh.dialogs.caller import Caller, identify
from mesh.extensions.memory import lessons, proposals, replies, write
from mesh.extensions.memory import store_cli as stores
from mesh.extensions.memory.approval import preview, settle
from mesh.extensions.memory.candidates import Candidate, pending_for
from mesh.workspace import Workspace
from scanner.errors import BadInput

app = typer.Typer(
    help="Approve the rules and knowledge that agents may remember.\n\nExample: mesh memory pending"
)
app.add_typer(stores.app)


class Scope(StrEnum):
    WORKSPACE = "workspace"
    GLOBAL = "global"
    BOTH = "both"


Text = Annotated[
    str | None, typer.Argument(metavar="[TEXT|-]", help="One candidate a line; - reads stdin.")
]
Into = Annotated[Scope, typer.Option(help="This project's store, the global one, or both.")]


# A candidate may start with a list bullet, which would pass for an option.
@app.command(context_settings={"ignore_unknown_options": True})
def propose(text: Text = None, scope: Into = Scope.WORKSPACE, as_json: AsJson = False) -> None:
    """Propose memories. Exits 1 if all of them are refused.

    Example: mesh memory propose "TYPE: rule | TEXT: Pin every dependency. | ORIGIN: a bad build"
    """
    workspace, caller = _open()
    _offer(workspace, caller, proposals.propose(workspace, caller, _read(text), scope), as_json)


@app.command(context_settings={"ignore_unknown_options": True})
def save_session(
    text: Text = None,
    query_level: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw on the N most recent chats.")
    ] = None,
    accept_all: Annotated[
        bool, typer.Option("--accept-all", help="Save without asking. Only the person may.")
    ] = False,
    scope: Into = Scope.WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Propose what a session has taught. Without TEXT, read the latest chat.

    Example: mesh memory save-session --query-level 3
    """
    workspace, caller = _open()
    if accept_all:
        caller.require_person("use --accept-all")
    drafts = proposals.drafts_of(_read(text)) if text else []
    drafts += lessons.lessons(workspace, caller, query_level or int(not text), scope)
    found = proposals.propose_drafts(workspace, caller, drafts, scope)
    if not accept_all:
        _offer(workspace, caller, found, as_json)
    files = proposals.approve(workspace, caller, [c.id for c in found if not c.refused])
    if as_json:
        emit({"candidates": [c.to_json() for c in found], "files": files})
    else:
        _list(found)
        _report(files)
    raise typer.Exit(int(bool(found) and not files))


@app.command()
def pending(
    everywhere: Annotated[bool, typer.Option("--all", help="Those of every project.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the candidates that wait for you.

    Example: mesh memory pending
    """
    workspace, caller = _open()
    visible = pending_for(workspace, caller.viewer(workspace))
    found = visible if everywhere else proposals.pending(workspace, _project(workspace, caller))
    if as_json:
        emit({"candidates": [candidate.to_json() for candidate in found]})
        return
    _list(found)
    say("Decide with `mesh memory approve`." if found else "No candidate is waiting.")
    if elsewhere := len(visible) - len(found):
        say(f"{elsewhere} more in other projects: `mesh memory pending --all`")


@app.command()
def approve(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID|FILE]...", help="Candidates, or store files that you edited."),
    ] = None,
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="Save this note of yours with them.")
    ] = "",
    as_new: Annotated[
        bool, typer.Option("--new", help="Save as new memories, not as the updates offered.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Save candidates. With no ID, show this project's and read A, A 1,3, B NOTE or C.

    Example: mesh memory approve mem_0a1b2c3d --note "Only on the main branch"
    """
    workspace, caller = _open()
    caller.require_person("approve a memory")
    if not names and (as_json or note or as_new):
        raise BadInput("name the candidates to approve. `mesh memory pending` lists them.")
    if not names:
        found = proposals.pending(workspace, _project(workspace, caller))
        _list(found)
        _ask(workspace, caller, found) if found else say("No candidate is waiting.")
        return
    edited = [name for name in names if name.lower().endswith(".md")]
    ids = [name for name in names if name not in edited]
    files = proposals.approve(workspace, caller, ids, note, as_new=as_new)
    files += [write.admit_file(workspace, caller, name) for name in edited]
    emit({"files": files}) if as_json else _report(files)


@app.command()
def reject(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")], as_json: AsJson = False
) -> None:
    """Drop candidates. An agent may drop only its own session's.

    Example: mesh memory reject mem_0a1b2c3d
    """
    proposals.reject(*_open(), ids)
    emit({"rejected": ids}) if as_json else say(f"Rejected {', '.join(ids)}.")


def _open() -> tuple[Workspace, Caller]:
    workspace = open_workspace(scan=False)
    return workspace, identify(workspace)


def _project(workspace: Workspace, caller: Caller) -> str:
    return (caller.known_dialog(workspace) or caller.place).project


def _read(text: str | None) -> str:
    if text and text.startswith("--"):
        raise BadInput(f"there is no option {text.split()[0]}. `--help` lists them.")
    if text is not None and text != "-":
        return text
    if sys.stdin.isatty():
        warn("type one candidate a line, then Ctrl-D.")
    try:
        return sys.stdin.buffer.read(4 * proposals.MOST_CHARACTERS + 4).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("the input isn't UTF-8. Save it as UTF-8 and try again.") from None


def _offer(workspace: Workspace, caller: Caller, found: list[Candidate], as_json: bool) -> NoReturn:
    is_any_waiting = any(not candidate.refused for candidate in found)
    if as_json:
        emit({"candidates": [candidate.to_json() for candidate in found]})
    elif not found:
        say(f'Found nothing new. Spell it out: mesh memory save-session "{proposals.SYNTAX}"')
    else:
        _list(found, found[0].number)
    if is_any_waiting and not as_json:
        if caller.is_person and is_interactive():
            _ask(workspace, caller, found)
        elif caller.session and caller.session.attended:
            say(f"Nothing is saved yet. End your turn by asking: Save to memory? {replies.HOW}.")
        else:
            say("Nothing is saved until the person runs `mesh memory approve` in their terminal.")
    raise typer.Exit(int(bool(found) and not is_any_waiting))


def _list(candidates: list[Candidate], first: int = 1) -> None:
    for number, candidate in enumerate(candidates, first):
        say(preview(number, candidate))


def _ask(workspace: Workspace, person: Caller, listed: list[Candidate]) -> None:
    print(f"{replies.HOW}.\n> ", end="", flush=True)
    reply = replies.read_reply(sys.stdin.buffer.readline().decode(errors="replace"))
    if not (reply and reply.is_letter):
        say("That isn't A, B or C. Nothing was saved, and the candidates still wait.")
        return
    shown = {number: c for number, c in enumerate(listed, 1) if not c.refused}
    _report(settle(workspace, person, shown, reply))


def _report(files: list[str]) -> None:
    say("\n".join(f"Saved {file}" for file in files) or "Nothing was saved.")
