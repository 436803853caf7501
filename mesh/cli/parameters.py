"""Spare Typer the import of pydantic, a third of a command's time, when nothing needs checking."""

from dataclasses import dataclass
from typing import Any

from typer.core import TyperArgument, TyperOption

_validator_of = TyperOption.get_runtime_param


@dataclass(frozen=True, slots=True)
class _OnDemand:
    parameter: Any

    def coerce(self, value: Any, **context: Any) -> Any:
        is_many = self.parameter.multiple or self.parameter.nargs == -1
        if value is None:
            return () if is_many else None
        if self.parameter.type_descriptor.annotation in (str, list[str]):
            return list(value) if is_many else value
        return _validator_of(self.parameter).coerce(value, **context)


def validate_on_demand() -> None:
    """Absent values and plain text pass as they are; the rest goes to Typer's own validator."""
    for kind in (TyperArgument, TyperOption):
        kind.get_runtime_param = lambda parameter: _OnDemand(parameter)  # type: ignore[assignment,return-value]  # noqa: PLW0108
