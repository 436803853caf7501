"""What a dialog should hear about its worktree and main."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash
from scanner.journal.records import Conflict
from scanner.text.quote import inert, quoted

_MOST_FILES = 6


def merge_notices(workspace: Workspace, dialog: Dialog) -> Iterator[Notice]:
    merges = workspace.state.merges
    for conflict in merges.conflicts.get(dialog.project, ()):
        if dialog.name in conflict.dialogs:
            (other,) = set(conflict.dialogs) - {dialog.name} or {dialog.name}
            text = (
                f"Your changes and {inert(other)}'s {inert(describe(conflict), 600)}. "
                f"Agree who changes what (`mesh send {inert(other)}`), or merge first."
            )
            # Lines move with every edit, so they don't make it news again.
            version = short_hash(conflict.kind, sorted(conflict.files))
            key = f"conflict:{other}"
            yield Notice(key, version, Rank.CONTRACT, text, is_news=True, interrupts=True)
    tried = merges.last_landing(dialog.id)
    if tried and not tried.commit and tried.is_for_agent and tried.by != dialog.id:
        lines = [f"This worktree wasn't landed: {inert(tried.reason, 600)}"]
        lines += [f"End of the output: {quoted(tried.output[-600:], 600)}"] if tried.output else []
        key, text = f"landing:{short_hash(tried.at)}", "\n  ".join(lines)
        yield Notice(key, "", Rank.REFUTED, text, is_news=True, wakes=True, is_result=True)


def describe(conflict: Conflict) -> str:
    if conflict.kind == "tests":
        return f"pass alone, but fail together: {conflict.reason}"
    places = [
        f"{name} (line {', '.join(map(str, lines))})" if lines else name
        for name, lines in list(conflict.files.items())[:_MOST_FILES]
    ]
    more = len(conflict.files) - len(places)
    return f"conflict in {', '.join(places)}" + (f" and {more} more" if more else "")
