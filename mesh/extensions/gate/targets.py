"""The files that a session is to read, in order."""

import os
from dataclasses import dataclass

from mesh.extensions.gate.packages import Layer, Package

_READMES = ("README.md", "readme.md", "Readme.md", "README.rst", "README.txt", "README")


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    path: str
    required: bool
    reason: str
    layer: Layer | None = None

    @property
    def is_read_at_start(self) -> bool:
        return not (self.layer and self.layer.loading_hint == "on_demand")


def read_targets(package: Package) -> list[Target]:
    readme = next((name for name in _READMES if os.path.isfile(f"{package.root}/{name}")), None)
    found = [Target("readme", readme, False, "where the project starts")] if readme else []
    if package.manifest:
        found.append(Target("mica_yaml", package.manifest, True, "what the package is made of"))
    return found + [
        Target(layer.name, layer.path, layer.required, f"the package's {layer.role}", layer)
        for layer in package.layers
        if _is_for_agents(package, layer)
    ]


def _is_for_agents(package: Package, layer: Layer) -> bool:
    names = {layer.name.lower(), layer.role}
    wanted = package.surfaces("agent_context_surfaces") or names
    return bool(names & wanted) and not names & package.surfaces("operator_only_surfaces")
