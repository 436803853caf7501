"""Count outcomes after each turn, so that none is missed while no note is recalled."""

from mesh.events import Event, Stopping
from mesh.extensions.tiers.credit import settle_nearby
from mesh.hook_context import HookContext, Hooks


def count_outcomes(hook: HookContext, _: Event) -> None:
    settle_nearby(hook.workspace, hook.dialog)


HOOKS = Hooks(main={Stopping: (count_outcomes,)})
