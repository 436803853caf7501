"""A note: one Markdown file, read once into everything that others need from it."""

import hashlib
import os
import re
import stat
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from scanner.contracts.parse import Entry, read_entries
from scanner.contracts.typos import contract_in_body
from scanner.dialogs.addresses import Address, read_address
from scanner.hashing import short_hash
from scanner.notes.folders import is_named_handoff
from scanner.problems import Problem, Reason, Unreadable
from scanner.proofs import Claim, Fact
from scanner.settings import Limits
from scanner.text.fields import Fields
from scanner.text.secrets import holds_secret, mask

ClaimReader = Callable[[str, object], tuple[list[Claim], list[Unreadable]]]
"""Finds the claims of a note, given its text and the value of its ``claims:`` key."""


@dataclass(frozen=True, slots=True)
class Note:
    file: str
    folder: str
    """The watched folder that holds it."""
    digest: str = ""
    """SHA-256 of the bytes; empty when they could not be read as text."""
    modified: float = 0.0
    fields: dict[str, Any] = field(default_factory=dict)
    """The frontmatter, masked, with the keys under ``metadata:`` lifted to the top."""
    body_start: int = 0
    entries: tuple[Entry, ...] = ()
    address: Address | None = None
    claims: tuple[Claim, ...] = ()
    facts: tuple[Fact, ...] = ()
    """These two lack what the prose states while the catalog has only skimmed the note."""
    mentions: tuple[str, ...] = ()
    """The contract ids that a note with claims names."""
    problems: tuple[Problem, ...] = ()

    @property
    def name(self) -> str:
        return os.path.basename(self.file)

    @property
    def is_handoff(self) -> bool:
        return is_named_handoff(self.name) or self.fields.get("type") == "handoff"

    @property
    def is_final_message(self) -> bool:
        """Whether we wrote it, to keep what an agent claimed in chat."""
        return self.fields.get("type") == "final-message"

    def to_json(self) -> dict[str, Any]:
        """Leave out what is empty, which for most notes is nearly everything."""
        data = {name: value for name in self.__slots__ if (value := getattr(self, name))}
        for name in data.keys() & {"entries", "claims", "facts", "problems"}:
            data[name] = [asdict(item) for item in data[name]]
        if self.address:
            data["address"] = asdict(self.address)
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Note":
        for name, kind in (
            ("entries", Entry),
            ("claims", Claim),
            ("facts", Fact),
            ("problems", Problem),
        ):
            data[name] = tuple(kind(**item) for item in data.get(name, ()))
        data["problems"] = tuple(replace(p, reason=Reason(p.reason)) for p in data["problems"])
        data["address"] = Address(**data["address"]) if "address" in data else None
        data["mentions"] = tuple(data.get("mentions", ()))
        return cls(**data)


def read_note(
    file: str,
    folder: str,
    limits: Limits,
    read_claims: ClaimReader,
    is_check: Callable[[str], bool] = lambda _: False,
    read_facts: Callable[[str], list[Fact]] = lambda _: [],
) -> Note:
    """Read ``file``. Only a missing file raises; every other fault is one of its problems."""
    # PyYAML is slow to import, and a command that finds the catalog current never needs it.
    from scanner.text import frontmatter as header

    try:
        text, digest, modified = read_text(file, limits)
    except Unreadable as fault:
        return Note(file, folder, problems=(Problem(file, fault.line, fault.message),))
    top, body_start, faults = Fields(), 0, []
    try:
        source, first_line, body_start = header.split(text, limits)
        top = header.load(source, limits, first_line) if source else top
    except Unreadable as fault:
        faults.append(fault)
    if holds_secret(text[:body_start]):
        _mask_values(top)
    inner = top.get("metadata")
    fields = {**top, **inner} if isinstance(inner, Fields) else dict(top)
    if isinstance(inner, Fields):
        fields.pop("metadata")
    entries, entry_faults = read_entries(top, is_check)
    entry_faults += () if entries or faults else contract_in_body(text, body_start)
    claims, claim_faults = read_claims(text, fields.get("claims"))
    return Note(
        file=file,
        folder=folder,
        digest=digest,
        modified=modified,
        fields=fields,
        body_start=body_start,
        entries=tuple(entries),
        address=None if entries else read_address(os.path.basename(file), fields),
        claims=tuple(map(_masked, claims)),
        facts=tuple(replace(fact, text=mask(fact.text)) for fact in read_facts(text)),
        mentions=_mentions(text, fields, entries) if claims else (),
        problems=(
            *_problems(file, text, faults, Reason.FRONTMATTER),
            *_problems(file, text, entry_faults, Reason.CONTRACT),
            *_problems(file, text, claim_faults, Reason.CLAIM),
        ),
    )


def read_body(note: Note) -> str:
    """Return the masked text after the frontmatter, or nothing if it can't be read now."""
    try:
        text = read_text(note.file, Limits(note_bytes=1 << 30))[0] if note.digest else ""
    except (Unreadable, FileNotFoundError):
        return ""
    return mask(text[note.body_start :]).strip()


def read_text(file: str, limits: Limits) -> tuple[str, str, float]:
    """Return a file's text with ``\\n`` line ends, the SHA-256 of its bytes, and its mtime."""
    try:
        # Opening a FIFO would otherwise wait for a writer.
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable(None, "this is not a regular file. Rename or remove it.")
            if status.st_size > limits.note_bytes:
                limit = f"{limits.note_bytes:,} bytes (limits.note_bytes)"
                raise Unreadable(None, f"the file is over {limit}. Split it.")
            data = os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
        text = data.decode("utf-8-sig")
    except FileNotFoundError:
        raise
    except OSError as error:
        kind = "folder" if os.path.isdir(file) else "file"
        raise Unreadable(None, f"can't read the {kind}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, "the file isn't UTF-8. Save it as UTF-8.") from None
    if "\0" in text:
        raise Unreadable(1, "the file holds NUL bytes, as UTF-16 does. Save it as UTF-8.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, hashlib.sha256(data).hexdigest(), status.st_mtime


def _problems(file: str, text: str, faults: list[Unreadable], reason: Reason) -> list[Problem]:
    """Turn faults into problems. A problem in a note is known by the line that it is about."""
    lines = text.split("\n") if faults else []
    problems = []
    for fault in faults:
        subject = short_hash(lines[(fault.line or 1) - 1 :][:1])
        problems.append(Problem(file, fault.line, mask(fault.message), reason, subject))
    return problems


def _mask_values(value: Any) -> None:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, str):
            label = f"{key}: "
            value[key] = mask(label + item).removeprefix(label)
        else:
            _mask_values(item)


def _masked(claim: Claim) -> Claim:
    return replace(claim, text=mask(claim.text), command=claim.command and mask(claim.command))


def _mentions(text: str, fields: dict[str, Any], entries: list[Entry]) -> tuple[str, ...]:
    named = [entry.id for entry in entries] + re.findall(r"(?ai)\bcnt_[\w-]*\w", text)
    if isinstance(fields.get("contract"), str):
        named.append(fields["contract"])
    return tuple(dict.fromkeys(name.lower() for name in named))[:100]
