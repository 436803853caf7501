"""Our entries in a ``hooks`` table, which has the same shape for every agent."""

from dataclasses import dataclass

from mesh.agents.settings_files import Json, SettingsFile, is_hook_groups, replaced

Hooks = dict[str, list[Json]]
"""By event."""


@dataclass(frozen=True, slots=True)
class HookTable:
    """Our hooks are those that have ``mark`` in their command or its arguments."""

    mark: str

    def is_ours(self, hook: Json) -> bool:
        return self.mark in f"{hook.get('command')} {hook.get('args')}"

    def are_in(self, file: SettingsFile) -> bool:
        return bool(self.installed(file.read_if_valid())) or file.is_broken_and_holds(self.mark)

    def installed(self, settings: Json) -> Hooks:
        found: Hooks = {}
        for event, groups in _events(settings).items():
            hooks = [hook for group in groups for hook in group.get("hooks", [])]
            if ours := list(filter(self.is_ours, hooks)):
                found[event] = ours
        return found

    def with_ours(self, settings: Json, wanted: Hooks) -> Json:
        """Add or update our hooks.

        Each hook stays in its place, since Codex trusts hooks by their position.
        """
        installed = self.installed(settings)
        events = dict(settings.get("hooks", {}))
        for event in (*installed, *wanted):
            if installed.get(event) != wanted.get(event):
                groups = self._replaced(events.get(event, []), wanted.get(event, []))
                events = replaced(events, event, groups)
        return replaced(settings, "hooks", events)

    def without_ours(self, settings: Json) -> Json:
        """Return a copy less our hooks, and less the groups and events that held only them."""
        return self.with_ours(settings, {}) if self.installed(settings) else settings

    def _replaced(self, groups: list[Json], wanted: list[Json]) -> list[Json]:
        ours = [{"hooks": wanted}] if wanted else []
        for place, group in enumerate(groups):
            if not self._others([group]):
                return [*self._others(groups[:place]), *ours, *self._others(groups[place:])]
        return [*self._others(groups), *ours]

    def _others(self, groups: list[Json]) -> list[Json]:
        kept = []
        for group in groups:
            hooks = group.get("hooks", [])
            others = [hook for hook in hooks if not self.is_ours(hook)]
            if others == hooks:
                kept.append(group)
            elif others:
                kept.append(group | {"hooks": others})
        return kept


def _events(settings: Json) -> Hooks:
    return {
        name: value for name, value in settings.get("hooks", {}).items() if is_hook_groups(value)
    }
