"""Governance's handlers, by event. They run after the mesh's own."""

from mesh.hooks.turn import Handler

HANDLERS: dict[str, tuple[Handler, ...]] = {}
