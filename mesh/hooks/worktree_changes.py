"""After a turn that may have changed files, have the project's worktrees trial-merged."""

from mesh.events import Event, Tool, ToolFinished
from mesh.hook_context import HookContext
from mesh.merging.survey import request_survey


def note_work(hook: HookContext, event: ToolFinished) -> None:
    if event.call.tool in (Tool.EDIT, Tool.SHELL):
        hook.session.shared_checkout.has_worked = True
        hook.session.has_new_changes = True


def ask_for_survey(hook: HookContext, _: Event) -> None:
    has_changes, hook.session.has_new_changes = hook.session.has_new_changes, False
    project = hook.dialog.project
    family = hook.workspace.state.directory.of_project(project)
    if has_changes and len({dialog.checkout for dialog in family}) > 1:
        request_survey(hook.workspace.home, project)
