"""Read who a message is from and to: a name such as ``outbound_to_api_…``, or its ``to``."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scanner.text.fields import as_list

_NAME = re.compile(r"_?(inbound|outbound)[_-](.*)\.md", re.I | re.S)
_DIALOG = r"[^\W\d][\w.-]*(?:@(?!.*\.[a-zA-Z]{2,}$)[\w.-]+)?"
_END_OF_PARTIES = re.compile(r"[_-](?:\d{8}|\d{4}[_-]\d\d[_-]\d\d)(?!\d)")


@dataclass(frozen=True, slots=True)
class Address:
    """The parties as spelled. An empty one stands for the owner of the note's folder."""

    sender: str
    to: str
    also: str = ""
    """Another spelling of ``to``, from the frontmatter."""
    runs_on: bool = False
    """No date ends the parties, so the last one may run on into the topic."""


def read_address(name: str, fields: Mapping[str, Any]) -> Address | None:
    match = _NAME.fullmatch(name)
    if not match:
        return _declared(fields)
    parties, *dated = _END_OF_PARTIES.split(match[2], maxsplit=1)
    sender = to = ""
    if found := re.fullmatch(r"(?is)from[_-](.+?)(?:[_-]to[_-](.+)|[_-](broadcast).*)?", parties):
        sender, to = found[1], found[2] or ("all" if found[3] else "")
    elif found := re.fullmatch(r"(?is)to[_-](.+?)(?:[_-]from[_-](.+))?", parties):
        to, sender = found[1], found[2] or ""
    elif match[1].lower() == "outbound":
        to = parties
    else:
        sender = parties
    sender, to = (re.split(r"(?i)[_-]dialog(?:[_-]|$)", party)[0] for party in (sender, to))
    if declared := _parties(fields.get("to")):
        return Address(_parties(fields.get("from")) or sender, declared)
    return Address(sender, to, _parties(fields.get("target_repo")), runs_on=not dated)


def _declared(fields: Mapping[str, Any]) -> Address | None:
    """Read an address from ``to`` in the frontmatter, if it looks like dialogs' names.

    Under any other name, `to` may also be a date or an e-mail address.
    """
    names = as_list(fields["to"]) if isinstance(fields.get("to"), str | list) else []
    if not names or not all(re.fullmatch(_DIALOG, name) for name in names):
        return None
    return Address(_parties(fields.get("from")), _parties(names))


def _parties(value: object) -> str:
    """Spell a list as a file name does. Each name stays whole: ``api_admin`` is not ``api``."""
    names = as_list(value) if isinstance(value, str | list) else []
    return "_".join(name.replace("_", "-") for name in names)
