"""Claude Code's Bash sandbox: whether it is on, and which of our commands must run outside it."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from mesh.agents.claude.settings_file import managed_settings, project_settings, user_settings
from mesh.agents.json_paths import dig
from mesh.agents.settings_files import Json, SettingsFile
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from scanner.dialogs.checkouts import Place

# These write only to our state and the memory folders, and run checks only in our own sandbox.
_NEEDED = (
    *(
        "contract",
        "send",
        "handoff",
        "inbox",
        "status",
        "log",
        "graph",
        "conflicts",
        "land",
        "prove",
    ),
    *("claims", "verify", "check", "recall", "memory propose", "memory load", "drift ack"),
)
EXCLUDED = tuple(f"mesh {command} *" for command in _NEEDED)


def is_on(home: Home, place: Place, arguments: Sequence[str] = ()) -> bool:
    """Say whether the Bash sandbox is on.

    ``arguments`` are those that the client was started with.
    """
    answers = [dig(settings, "sandbox", "enabled") for settings in _all(home, place, arguments)]
    return next((answer for answer in reversed(answers) if isinstance(answer, bool)), False)


def missing_exclusions(settings: Json) -> list[str]:
    excluded = dig(settings, "sandbox", "excludedCommands") or []
    return [] if "mesh *" in excluded else [one for one in EXCLUDED if one not in excluded]


def examine(home: Home, place: Place) -> Iterator[Finding]:
    if not is_on(home, place):
        return
    if all(map(missing_exclusions, _all(home, place, ()))):
        message = "Claude Code's Bash sandbox is on, and keeps `mesh` from its files"
        yield Finding("sandbox", "problem", message, "Run `mesh install --sandbox`.")
    else:
        yield Finding("sandbox", "ok", "Claude Code's Bash sandbox lets our commands out")


def _all(home: Home, place: Place, arguments: Sequence[str]) -> Iterator[Json]:
    for file in (user_settings(home), *project_settings(place)):
        yield file.read_if_valid()
    words = [part for word in arguments for part in word.split("=", word.startswith("--"))]
    for flag, value in pairwise(words):
        if flag == "--settings":
            yield _given(value, place)
    for file in managed_settings():
        yield file.read_if_valid()


def _given(value: str, place: Place) -> Json:
    """The flag takes JSON, or the name of a file."""
    with contextlib.suppress(ValueError, TypeError):
        return dict(json.loads(value))
    return SettingsFile(Path(place.checkout, value)).read_if_valid()
