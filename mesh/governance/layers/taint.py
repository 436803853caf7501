"""Tag outside text as it enters a session, and question a call that was copied from it."""

import os
import re
from collections.abc import Iterator

from mesh.governance.layers.declarations import declaration_in
from mesh.governance.layers.grants import grant_of, uses_layers
from mesh.governance.layers.outside_text import Outside
from mesh.governance.layers.slots import body_of, is_outside
from mesh.hook_context import HookContext
from scanner.journal.records import Grant
from scanner.text.quote import quoted

_ADDRESS = (
    r"""\b[a-z]{2,8}://[^\s"'`<>()\[\]|;\\]{3,2000}+"""
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+)++"
)
_LOOPBACK = r"\w+://(?:localhost|127\.0\.0\.1)(?:[:/]|$)"
_FETCHING = r"(?:^|[\s;&|(`/])(?:curl|wget|xh|https?|lynx|w3m|gh (?:api|issue|pr|release|gist))\s"
_EVERYDAY = r"(?:cd|ls|git (?:status|diff|log))\b"
_OWN_TOOLS = ("mcp__mesh__", "mcp__plugin_mesh_mesh__")
_SHORTEST_COMMAND, _SHORTEST_SENTENCE = 8, 40
_MOST_PIECES, _LONGEST_INPUT = 200, 100_000


def note_prompt(turn: HookContext) -> None:
    if turn.is_typed and _is_tracked(turn):
        _outside(turn).clear(turn.text("prompt"))


def note_result(turn: HookContext) -> None:
    if turn.settings.layers.taint == "off":
        return
    files, is_tracked = _markdown_files(turn), _is_tracked(turn)
    for file in files:
        _follow_file(turn, file)
    if is_tracked and _acts(turn):
        _outside(turn).clear(_text_of(turn.event.get("tool_input")))
    if is_tracked and _fetches(turn):
        _outside(turn).take_in(_text_of([turn.event.get("tool_response"), turn.text("error")]))


def question_copy(turn: HookContext) -> None:
    outside = _outside(turn)
    if not _acts(turn) or outside.is_empty or (setting := turn.settings.layers.taint) == "off":
        return
    if copied := outside.first_copied(_pieces(turn)[:_MOST_PIECES]):
        reason = (
            f"{quoted(copied, 200)} was copied from outside text (layer 4), not from the user. "
            "It needs the user's word."
        )
        turn.decide("deny" if setting == "deny" else "ask", reason)


def _follow_file(turn: HookContext, file: str) -> None:
    """Reading a note of layer 4 takes in outside text; copying such text makes a note one."""
    workspace, grant = turn.workspace, grant_of(turn.workspace, file)
    is_quarantined = is_outside(grant, file, declaration_in(file))
    if is_quarantined and not turn.edited_file:
        _outside(turn).take_in(body_of(file))
    if (grant and grant.layer != 3) or (_outside(turn).is_empty and not is_quarantined):
        return
    writer = workspace.state.writers.get(file)
    is_written = turn.tool != "Read" and writer and writer.session == turn.session.id
    if is_written and (is_quarantined or _outside(turn).first_copied(_sentences(file))):
        # In the journal, so that deleting the declaration doesn't raise the note.
        workspace.record(Grant(file, 4, "taint", "", turn.dialog.project))


def _is_tracked(turn: HookContext) -> bool:
    setting = turn.settings.layers.taint
    if setting != "auto":
        return setting != "off"
    return uses_layers(turn.workspace, turn.dialog.project) or not _outside(turn).is_empty


def _acts(turn: HookContext) -> bool:
    return turn.tool in ("Bash", "WebFetch") or _is_outside_tool(turn.tool)


def _fetches(turn: HookContext) -> bool:
    if turn.tool != "Bash":
        return turn.tool in ("WebFetch", "WebSearch") or _is_outside_tool(turn.tool)
    return bool(re.search(_FETCHING, turn.text("tool_input", "command")[:_LONGEST_INPUT]))


def _is_outside_tool(tool: str) -> bool:
    return tool.startswith("mcp__") and not tool.startswith(_OWN_TOOLS)


def _pieces(turn: HookContext) -> list[str]:
    """Return the commands and addresses in a call."""
    from mesh.client import mesh_shell

    script = turn.text("tool_input", "command")[:_LONGEST_INPUT]
    parsed = [c.words for c in mesh_shell.commands(script, "/") if len(c.words) > 1]
    commands = [text for text in map(" ".join, parsed) if len(text) >= _SHORTEST_COMMAND]
    given = script or _text_of(turn.event.get("tool_input"))[:_LONGEST_INPUT]
    addresses = [address.rstrip(".,:/") for address in re.findall(_ADDRESS, given)]
    return [
        *(command for command in commands if not re.match(_EVERYDAY, command)),
        *(address for address in addresses if not re.match(_LOOPBACK, address)),
    ]


def _markdown_files(turn: HookContext) -> list[str]:
    command = turn.text("tool_input", "command")[:_LONGEST_INPUT]
    words = re.split(r"""[\s"'<>|;&()=]+""", command) if ".md" in command else []
    names = [n for n in (turn.text("tool_input", "file_path"), *words) if n[-3:].lower() == ".md"]
    paths = (os.path.join(turn.text("cwd"), os.path.expanduser(name)) for name in names[:20])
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


def _outside(turn: HookContext) -> Outside:
    return Outside(turn.workspace.home, turn.session.id)
