"""The table of extensions. The core reaches them through it alone, by name.

An extension is a package in `mesh.extensions`. `docs/architecture.md` lists the modules by which
it registers what it adds.
"""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from mesh.events import Event
from mesh.registry import signs
from mesh.workspace import Workspace

if TYPE_CHECKING:
    from mesh.hook_context import HookContext


@dataclass(frozen=True, slots=True)
class Extension:
    name: str
    is_used: "Callable[[HookContext, Event], bool]" = signs.never
    """Whether it has a part in this prompt, or in this start of a session."""
    screens: Callable[[Workspace, str], bool] = signs.never
    """Whether it has a say on a note that a search has found."""
    ranks: bool = False
    """Whether it adds to the scores of the notes that a search has found."""

    def load(self, module: str = "") -> ModuleType:
        """Import one of its modules or, without a name, its package."""
        return _import(self.name, module)

    def has(self, module: str) -> bool:
        return importlib.util.find_spec(f"mesh.extensions.{self.name}.{module}") is not None


EXTENSIONS = (
    Extension("audit", signs.uses_audit),
    Extension("drift", signs.uses_drift),
    Extension("gate", signs.uses_gate),
    Extension("layers", signs.uses_layers, screens=signs.may_have_layer),
    Extension("memory", signs.uses_memory, screens=signs.may_be_stored),
    Extension("tiers", ranks=True),
)


@cache
def _import(extension: str, module: str) -> ModuleType:
    return importlib.import_module(f"mesh.extensions.{extension}.{module}".rstrip("."))
