"""Read ``config.toml`` and a project's ``.mesh.toml`` into settings."""

import math
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from mesh.runtime.home import Home
from mesh.settings.sections import Settings
from scanner.errors import BadInput
from scanner.notes.note import read_text
from scanner.problems import Problem, Reason, Unreadable
from scanner.settings import Limits

PROJECT_FILE = ".mesh.toml"
RUN_KEYS = ("verify.", "workers.", "land.pr", "limits.run_seconds")
"""A project's word on these counts only as it stood at ``mesh trust``."""

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, slots=True)
class Source:
    """The settings that one file makes, by dotted name, and what was wrong in it."""

    values: dict[str, Any]
    problems: tuple[Problem, ...] = ()


@cache
def declared() -> dict[str, Field[Any]]:
    defaults = Settings()
    return {
        f"{section.name}.{field.name}": field
        for section in fields(defaults)
        for field in fields(getattr(defaults, section.name))
    }


def default_of(name: str) -> Any:
    return value_of(Settings(), name)


def value_of(settings: Settings, name: str) -> Any:
    section, key = name.split(".")
    return getattr(getattr(settings, section), key)


def load_settings(home: Home) -> Settings:
    """Return the user's own settings, without any project's."""
    return apply(Settings(), read_source(home.config).values)


def apply(settings: Settings, values: Mapping[str, Any]) -> Settings:
    for name, value in values.items():
        if name in declared():
            section, key = name.split(".")
            change = {key: tuple(value) if isinstance(value, list) else value}
            settings = replace(settings, **{section: replace(getattr(settings, section), **change)})
    return settings


def as_trusted(values: Mapping[str, Any], granted: Mapping[str, list[str]]) -> dict[str, Any]:
    """Return a project's word on running commands, with what the person granted beside it."""
    said = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if name.startswith(RUN_KEYS)
    }
    for name, items in granted.items():
        if items:
            is_switch = isinstance(default_of(name), bool)
            said[name] = True if is_switch else [*said.get(name, ()), *items]
    return said


def read_source(path: Path, *, project: bool = False) -> Source:
    """Read one file. A wrong setting is a problem and leaves the others standing."""
    try:
        text = read_text(str(path), Limits())[0]
        tables = tomllib.loads(_without_typing_slips(text))
    except FileNotFoundError:
        return Source({})
    except Unreadable as fault:
        return Source({}, (Problem(str(path), fault.line, fault.message),))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r" \(at line (\d+).*", str(error))
        cause = str(error)[: place.start()] if place else str(error)
        message = f"broken TOML, so none of its settings apply: {cause}. Text needs quotes."
        line = int(place[1]) if place else None
        return Source({}, (Problem(str(path), line, message, Reason.SETTING),))
    values, problems = {}, []
    for name, key, value in _flatten(tables):
        try:
            values[name] = _checked(name, value, project)
        except BadInput as error:
            problems.append(
                Problem(str(path), _line_of(key, text), str(error), Reason.SETTING, name)
            )
    return Source(values, tuple(problems))


def _without_typing_slips(text: str) -> str:
    """Fix no-break spaces and ``True``, which TOML refuses and nobody means otherwise."""
    text = re.sub(r"(?m)^[\w. \xa0-]*+(=[ \xa0]*)?", lambda m: m[0].replace("\xa0", " "), text)
    return re.sub(r"(?mi)(= *)(true|false)(?= *(#.*)?$)", lambda m: m[1] + m[2].lower(), text)


def _flatten(tables: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for section, table in tables.items():
        for key, value in table.items() if isinstance(table, dict) else [("", table)]:
            name = ".".join(part.strip() for part in (section, key) if part)
            yield name.lower().replace("-", "_"), key or section, value


def _checked(name: str, value: Any, project: bool) -> Any:
    if name not in declared():
        from difflib import get_close_matches

        near = [known for known in declared() if known.endswith(f".{name}")]
        near = near or get_close_matches(name, declared(), 1)
        advice = f"Did you mean {near[0]}?" if near else "`mesh config` lists them."
        raise BadInput(f"there is no setting {name}. {advice}")
    metadata = declared()[name].metadata
    if project and not metadata["project"]:
        raise BadInput(f"a project can't set {name}. Move it to config.toml.")
    if choices := metadata["choices"]:
        choice = "off" if value is False else str(value).strip().lower()
        if choice not in choices:
            raise BadInput(f"{name} is {value!r}. Use one of: {', '.join(choices)}.")
        return choice
    return _like(default_of(name), value, name)


def _like(default: Any, value: Any, name: str) -> Any:
    """Return ``value`` as the type of ``default``."""
    convert, wanted = _TYPES[type(default)]
    converted = convert(value)
    if converted is None:
        raise BadInput(f"{name} must be {wanted}.")
    return converted


def _as_switch(value: Any) -> bool | None:
    return _SWITCHES.get(str(value).strip().lower())


def _as_number(value: Any) -> float | None:
    spelled = str(value).strip()
    if re.fullmatch(r"\d+(\.\d+)?(e[+-]?\d+)?", spelled) and math.isfinite(float(spelled)):
        return float(spelled)
    return None


def _as_whole_number(value: Any) -> int | None:
    number = _as_number(value)
    return int(number) if number is not None and number.is_integer() else None


def _as_list(value: Any) -> tuple[str, ...] | None:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return tuple(item.strip() for item in items)
    return None


def _as_table(value: Any) -> dict[str, str] | None:
    if isinstance(value, dict) and all(type(item) in (str, int) for item in value.values()):
        return {key.strip(): str(item) for key, item in value.items()}
    return None


def _as_text(value: Any) -> str | None:
    return value.strip() if isinstance(value, str) else None


_TYPES: dict[type, tuple[Callable[[Any], Any], str]] = {
    bool: (_as_switch, "true or false"),
    int: (_as_whole_number, "a whole number, 0 or more"),
    float: (_as_number, "a number, 0 or more"),
    tuple: (_as_list, 'a list such as ["a", "b"]'),
    dict: (_as_table, 'a table such as { name = "value" }'),
    str: (_as_text, "text in quotes"),
}


def _line_of(key: str, text: str) -> int | None:
    found = re.search(rf"(?m)^[ \t\[\w.\"']*?{re.escape(key)}[\"' \t]*[=\]]", text)
    return text.count("\n", 0, found.start()) + 1 if found else None
