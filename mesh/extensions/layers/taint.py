"""Tag outside text as it enters a session, and question a call that was copied from it."""

import os
import re
from collections.abc import Iterator

from mesh.client import mesh_shell
from mesh.events import Decision, Prompted, Tool, ToolCall, ToolFinished, ToolRequested
from mesh.extensions.layers.declarations import declaration_in
from mesh.extensions.layers.grants import grant_of, uses_layers
from mesh.extensions.layers.outside_text import Outside
from mesh.extensions.layers.slots import body_of, is_outside
from mesh.hook_context import HookContext
from scanner.journal.records import Grant
from scanner.text.quote import quoted

_ADDRESS = (
    r"""\b[a-z]{2,8}://[^\s"'`<>()\[\]|;\\]{3,2000}+"""
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+)++"
)
_LOOPBACK = r"\w+://(?:localhost|127\.0\.0\.1)(?:[:/]|$)"
_FETCHERS = ("curl", "wget", "xh", "http", "https", "lynx", "w3m")
_GITHUB_READERS = ("api", "issue", "pr", "release", "gist")
_EVERYDAY = r"(?:cd|ls|git (?:status|diff|log))\b"
_SHORTEST_COMMAND, _SHORTEST_SENTENCE = 8, 40
_MOST_PIECES, _LONGEST_INPUT = 200, 100_000


def note_prompt(hook: HookContext, event: Prompted) -> None:
    if event.is_typed and _is_tracked(hook):
        _outside(hook).clear(event.text)


def note_result(hook: HookContext, event: ToolFinished) -> None:
    if hook.settings.layers.taint == "off":
        return
    files, is_tracked = _markdown_files(event.call, hook.origin.cwd), _is_tracked(hook)
    for file in files:
        _follow_file(hook, event.call, file)
    if is_tracked and _acts(event.call):
        _outside(hook).clear(_text_of(event.call.arguments))
    if is_tracked and _fetches(event.call):
        _outside(hook).take_in(_text_of(event.result.content))


def question_copy(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    outside = _outside(hook)
    if (
        not _acts(event.call)
        or outside.is_empty
        or (setting := hook.settings.layers.taint) == "off"
    ):
        return
    if copied := outside.first_copied(_pieces(event.call)[:_MOST_PIECES]):
        reason = (
            f"{quoted(copied, 200)} was copied from outside text (layer 4), not from the user. "
            "It needs the user's word."
        )
        yield Decision(reason, may_ask=setting != "deny")


def _follow_file(hook: HookContext, call: ToolCall, file: str) -> None:
    """Track outside text through a note that a tool call touched.

    Reading a note of layer 4 takes in outside text; copying such text makes a note one.
    """
    workspace, grant = hook.workspace, grant_of(hook.workspace, file)
    is_quarantined = is_outside(grant, file, declaration_in(file))
    if is_quarantined and not call.edited:
        _outside(hook).take_in(body_of(file))
    if (grant and grant.layer != 3) or (_outside(hook).is_empty and not is_quarantined):
        return
    writer = workspace.state.writers.get(file)
    is_written = call.tool is not Tool.READ and writer and writer.session == hook.session.id
    if is_written and (is_quarantined or _outside(hook).first_copied(_sentences(file))):
        # In the journal, so that deleting the declaration doesn't raise the note.
        workspace.record(Grant(file, 4, "taint", "", hook.dialog.project))


def _is_tracked(hook: HookContext) -> bool:
    setting = hook.settings.layers.taint
    if setting != "auto":
        return setting != "off"
    return uses_layers(hook.workspace, hook.dialog.project) or not _outside(hook).is_empty


def _acts(call: ToolCall) -> bool:
    return call.tool in (Tool.SHELL, Tool.FETCH, Tool.OUTSIDE)


def _fetches(call: ToolCall) -> bool:
    if call.tool is not Tool.SHELL:
        return call.tool in (Tool.FETCH, Tool.WEB_SEARCH, Tool.OUTSIDE)
    return any(map(_is_fetcher, mesh_shell.commands(call.command[:_LONGEST_INPUT], "/")))


def _is_fetcher(command: mesh_shell.Command) -> bool:
    if command.program == "gh":
        return any(word in _GITHUB_READERS for word in command.operands[:1])
    return command.program in _FETCHERS


def _pieces(call: ToolCall) -> list[str]:
    """Return the commands and addresses in a call."""
    script = call.command[:_LONGEST_INPUT]
    parsed = [c.words for c in mesh_shell.commands(script, "/") if len(c.words) > 1]
    commands = [text for text in map(" ".join, parsed) if len(text) >= _SHORTEST_COMMAND]
    given = script or _text_of(call.arguments)[:_LONGEST_INPUT]
    addresses = [address.rstrip(".,:/") for address in re.findall(_ADDRESS, given)]
    return [
        *(command for command in commands if not re.match(_EVERYDAY, command)),
        *(address for address in addresses if not re.match(_LOOPBACK, address)),
    ]


def _markdown_files(call: ToolCall, cwd: str) -> list[str]:
    command = call.command[:_LONGEST_INPUT]
    words = re.split(r"""[\s"'<>|;&()=]+""", command) if ".md" in command else []
    names = [n for n in (*call.files, *words) if n[-3:].lower() == ".md"]
    paths = (os.path.join(cwd, os.path.expanduser(name)) for name in names[:20])
    return [os.path.realpath(path) for path in paths if os.path.isfile(path)]


def _sentences(file: str) -> list[str]:
    pieces = (piece.strip(" >*-#") for piece in re.split(r"\n|[.!?](?:\s|$)", body_of(file)))
    return [piece for piece in pieces if len(piece) >= _SHORTEST_SENTENCE][:_MOST_PIECES]


def _text_of(value: object) -> str:
    return "\n".join(_strings(value))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _outside(hook: HookContext) -> Outside:
    return Outside(hook.workspace.home, hook.session.id)
