"""The optional features. `mesh.registry` finds them by name, and the core imports none."""
