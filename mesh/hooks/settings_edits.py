"""Notice an agent weakening a guard in ``.mesh.toml``, by whatever tool it does so."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.events import Event, Tool, ToolFinished
from mesh.hook_context import HookContext
from mesh.settings.guards import GUARDS, guards_in, is_weaker
from scanner.journal.records import GuardWeakened


def note_guards(hook: HookContext, _: Event) -> None:
    """Remember the guards before a tool call.

    What changes between tool calls is the person's doing.
    """
    hook.session.guards = guards_in(hook.workspace.source(hook.dialog.project).values)


def hold_weakened_guards(hook: HookContext, event: ToolFinished) -> Iterator[Notice]:
    workspace, project = hook.workspace, hook.dialog.project
    before, now = hook.session.guards, guards_in(workspace.source(project).values)
    hook.session.guards = now
    if before is None or now == before or event.call.tool in (Tool.READ, Tool.LOOK):
        return
    for name in GUARDS:
        counted = workspace.counted_guard(project, name, before.get(name))
        is_changed = now.get(name) != before.get(name)
        if is_changed and is_weaker(name, now.get(name), counted, workspace.settings):
            workspace.record(GuardWeakened(project, name, now.get(name), counted))
            text = (
                f"Your change of {name} in .mesh.toml weakens a guard. It counts only once the "
                "user confirms it with `mesh trust`."
            )
            yield Notice(f"guard:{name}", str(now.get(name)), Rank.RULE, text)
