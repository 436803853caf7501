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
    by_person: bool = False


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
    address = message.address
    owner = directory.owner(message.folder)
    origin = _origin(message, directory, owner)
    sender = _sender_name(message, origin)
    # Names are looked up within this dialog's group.
    home = origin or owner

    if party_key(address.to) in BROADCAST and not directory.named(address.to):
        group = home.group if home else None
        everyone = [dialog for dialog in directory if dialog.group == group and dialog != origin]
        return Route(sender, origin, tuple(everyone), ())
    if not address.to:
        named, unknown = ([owner] if owner else []), None
    else:
        named, unknown = _named_by(address, directory, home)
    readers: dict[Dialog, None] = {}
    for party in named:
        readers.update(dict.fromkeys(directory.addressees(party.name, home)))
    if origin and origin not in named:
        readers.pop(origin, None)
    return Route(sender, origin, tuple(readers), tuple(named), unknown)


def _sender_name(message: Message, origin: Dialog | None) -> str:
    if message.by_person:
        return f"the person (in {origin.name})" if origin else "the person"
    return origin.name if origin else party_key(message.address.sender or "an unknown dialog")


def _origin(message: Message, directory: Directory, owner: Dialog | None) -> Dialog | None:
    """Return the sender: whoever was seen writing it, else whoever it names, else the owner."""
    address = message.address
    writer = directory.get(message.writer)
    if message.by_person:
        return writer
    # A note that says only whom it is from was received. The folder's owner may have filed it.
    is_inbound = bool(address.sender) and not address.to
    if writer and not (is_inbound and writer == owner):
        return writer
    stated, _ = _parties(address.sender, address.runs_on and not address.to, directory, owner)
    if stated:
        return stated[0]
    return None if is_inbound else owner


def _named_by(
    address: Address, directory: Directory, home: Dialog | None
) -> tuple[list[Dialog], str | None]:
    named, unknown = _parties(address.to, address.runs_on, directory, home)
    if not named and (also := directory.reachable(address.also, home)):
        return [also], None
    return named, unknown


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
