"""A message: a note for another dialog that asks for no promise."""

from dataclasses import dataclass
from datetime import datetime

from scanner.dialogs.addresses import Address
from scanner.dialogs.directory import Dialog, Directory, party_key

BROADCAST = ("all", "broadcast")


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    file: str
    folder: str
    address: Address
    text: str
    written: datetime
    writer: str | None = None
    origin: str | None = None
    """The other host that it came from."""


@dataclass(frozen=True, slots=True)
class Route:
    """Where a message goes, by today's names."""

    sender: str
    origin: Dialog | None
    readers: tuple[Dialog, ...]
    named: tuple[Dialog, ...]
    """The readers that it names outright. Only they are woken."""
    unknown: str | None = None


def route(message: Message, directory: Directory) -> Route:
    address, owner = message.address, directory.owner(message.folder)
    writer = directory.get(message.writer)
    stated = _parties(address.sender, address.runs_on and not address.to, directory, owner)[0]
    # The folder's owner may file a message that it was sent.
    filed = address.sender and not address.to and writer and writer == owner
    origin = (None if filed else writer) or (stated[0] if stated else None)
    origin = origin or (None if address.sender and not address.to else owner)
    sender = origin.name if origin else party_key(address.sender or "an unknown dialog")
    wall = origin or owner
    if party_key(address.to) in BROADCAST and not directory.named(address.to):
        everyone = [d for d in directory if d.group == (wall and wall.group) and d != origin]
        return Route(sender, origin, tuple(everyone), ())
    if address.to:
        named, rest = _parties(address.to, address.runs_on, directory, wall)
        if not named and (also := directory.reachable(address.also, wall)):
            named, rest = [also], None
    else:
        named, rest = [owner] if owner else [], None
    readers = [d for party in named for d in directory.addressees(party.name, wall)]
    readers = [dialog for dialog in dict.fromkeys(readers) if dialog != origin or dialog in named]
    return Route(sender, origin, tuple(readers), tuple(named), rest)


def _parties(
    spelled: str, runs_on: bool, directory: Directory, sender: Dialog | None
) -> tuple[list[Dialog], str | None]:
    """Split ``V5_CORE`` into known names, longest first; also return what matches nobody."""
    if whole := directory.reachable(spelled, sender):
        return [whole], None
    words, found = spelled.split("_"), []
    unknown = []
    while words and spelled:
        for length in range(len(words), 0, -1):
            if dialog := directory.reachable("_".join(words[:length]), sender):
                found.append(dialog)
                break
        else:
            unknown.append(words[0])
        if runs_on:
            return found, None if found else party_key(spelled)
        words = words[length:]
    return found, party_key("_".join(unknown)) or None
