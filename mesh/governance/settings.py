"""The ``[memory]``, ``[layers]`` and ``[gate]`` sections of the settings."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class MemorySettings:
    pass


@dataclass(frozen=True, slots=True)
class LayerSettings:
    pass


@dataclass(frozen=True, slots=True)
class GateSettings:
    pass
