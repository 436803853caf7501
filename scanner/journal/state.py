"""State: a pure fold of the journal. A record of kind ``x`` goes to the method ``on_x``."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from scanner.contracts.lifecycle import fold
from scanner.contracts.model import Contract, Proof, Step
from scanner.dialogs.addresses import Address
from scanner.dialogs.directory import Dialog, Directory, party_key
from scanner.dialogs.messages import Message, Route, route
from scanner.journal.deliveries import Deliveries
from scanner.journal.evidence import Evidence
from scanner.journal.log import Record, build
from scanner.proofs import Verdict


@dataclass(frozen=True, slots=True)
class Writer:
    """Who was last seen writing a note. Without a digest, it was only about to."""

    dialog: str | None
    session: str | None = None
    digest: str | None = None
    person: bool = False


class State:
    def __init__(self) -> None:
        self.deliveries = Deliveries()
        self.evidence = Evidence()
        self.paused = False
        self.revision = 0
        """Counts the records that could change what anyone is told."""
        self.imported: dict[str, str] = {}
        """A digest of each record that came from another host, by its key."""
        self.writers: dict[str, Writer] = {}
        self.steps: dict[str, list[Step]] = {}
        self.unopened: set[str] = set()
        """The contracts that have steps, but none that names both parties."""
        self.proofs: dict[str, list[Proof]] = {}
        self.messages: dict[str, Message] = {}
        self.message_files: dict[str, str] = {}
        """The file of each message, by its id."""
        self.forgotten: set[str] = set()
        self._dialogs: dict[str, Dialog] = {}
        self._directory: Directory | None = None
        self._contracts: dict[str, Contract] = {}
        self._unfolded: set[str] = set()
        self._in_file: dict[str, set[str]] = defaultdict(set)
        self._tied: dict[str, set[str]] = defaultdict(set)
        self._folders: set[str] = set()
        self._routes: dict[str, Route] = {}
        self._others: dict[str, list[Record]] = {}
        self._handlers: dict[str, Callable[[Record, datetime], None]] = {
            name[3:]: getattr(part, name)
            for part in (self, self.deliveries, self.evidence)
            for name in dir(part)
            if name.startswith("on_")
        }

    def apply(self, record: Record) -> None:
        kind = record["kind"]
        if kind in self._handlers:
            self._handlers[kind](record, datetime.fromisoformat(record["at"]))
        else:
            self._others.setdefault(kind, []).append(record)
        if "imported" in record:
            self.imported.update(record["imported"])
        self.revision += kind not in ("shown", "context", "ran")

    def records(self, kind: str) -> list[Record]:
        """Return, oldest first, the records of a kind that no part of this fold reads."""
        return self._others.get(kind, [])

    @property
    def directory(self) -> Directory:
        if self._directory is None:
            self._directory = Directory(self._dialogs.values())
        return self._directory

    @property
    def contracts(self) -> dict[str, Contract]:
        """Every contract, by its lower-cased id."""
        for key in sorted(self._unfolded):
            self.contract(key)
        return self._contracts

    def contract(self, key: str) -> Contract | None:
        if key in self._unfolded:
            self._unfolded.remove(key)
            if contract := fold(self.steps.get(key, []), self.proofs.get(key, []), self.directory):
                self._contracts[key] = contract
        return self._contracts.get(key)

    def contracts_near(self, dialog: Dialog) -> list[Contract]:
        """Return the contracts that could concern ``dialog``'s project, folding no others."""
        family = self.directory.of_project(dialog.project)
        ties = {party_key(name) for one in family for name in (one.id, one.name, *one.aliases)}
        ties |= {known for member in family for known in (member.id, *member.absorbed)}
        ties |= {f for f in self._folders if self.directory.owner(f) in family}
        keys = sorted({key for tie in ties for key in self._tied.get(tie, ())})
        return [contract for key in keys if (contract := self.contract(key))]

    def route(self, message: Message) -> Route:
        if message.file not in self._routes:
            self._routes[message.file] = route(message, self.directory)
        return self._routes[message.file]

    def author(self, file: str, folder: str) -> Dialog | None:
        writer = self.writers.get(file)
        return self.directory.get(writer.dialog if writer else None) or self.directory.owner(folder)

    def said_in(self, file: str, key: str) -> dict[str, str]:
        """Return what ``file`` said about a contract when we last read it."""
        said: dict[str, str] = {}
        for step in self.steps.get(key, ()):
            said |= step.values if step.file == file else {}
        return said

    def on_dialog(self, record: Record, at: datetime) -> None:
        dialog = build(Dialog, record["dialog"])
        self._dialogs[dialog.id] = dialog
        for old in dialog.absorbed:
            self._dialogs.pop(old, None)
        self.forgotten.discard(dialog.id)
        self._directory = None
        self._unfolded.update(self.steps)
        self._routes.clear()

    def on_forget(self, record: Record, at: datetime) -> None:
        self.forgotten.add(record["dialog"])

    def on_pause(self, record: Record, at: datetime) -> None:
        self.paused = record["paused"]

    def on_writer(self, record: Record, at: datetime) -> None:
        file, writer = record["file"], build(Writer, record)
        self.writers[file] = writer
        if not writer.digest:
            return
        # The watcher can read a note before the hook reports who wrote it.
        for key in self._in_file.get(file, ()):
            steps = self.steps[key]
            last = max(index for index, step in enumerate(steps) if step.file == file)
            if steps[last].digest == writer.digest and not steps[last].witnessed:
                steps[last] = _attributed(steps[last], writer)
                self._unfolded.add(key)
        if file in self.messages:
            self._keep(replace(self.messages[file], writer=writer.dialog))

    def on_step(self, record: Record, at: datetime) -> None:
        step = build(Step, record, written=datetime.fromisoformat(record["written"]), seen=at)
        key = step.contract.lower()
        step = _attributed(step, self.writers.get(step.file))
        if step.origin:
            # Its host sends it again once it knows whom a party's name stands for.
            self.steps[key] = [old for old in self.steps.get(key, ()) if old.id != step.id]
        self.steps.setdefault(key, []).append(step)
        if step.names_both_parties:
            self.unopened.discard(key)
        elif not any(other.names_both_parties for other in self.steps[key]):
            self.unopened.add(key)
        self._folders.add(step.folder)
        giver, receiver = step.values.get("giver", ""), step.values.get("receiver", "")
        for tie in filter(None, (party_key(giver), party_key(receiver), step.folder, step.writer)):
            self._tied[tie].add(key)
        self._in_file[step.file].add(key)
        self._unfolded.add(key)

    def on_proof(self, record: Record, at: datetime) -> None:
        proof = build(Proof, record, at=at, verdict=Verdict(record["verdict"]))
        self.proofs.setdefault(record["contract"], []).append(proof)
        self._unfolded.add(record["contract"])

    def on_message(self, record: Record, at: datetime) -> None:
        writer = self.writers.get(record["file"])
        message = build(
            Message,
            record,
            id=record["message"],
            address=build(Address, record["address"]),
            written=datetime.fromisoformat(record["written"]),
            writer=writer.dialog if writer else None,
        )
        self._keep(message)

    def _keep(self, message: Message) -> None:
        former = self.messages.get(self.message_files.get(message.id, ""))
        if former and former.id == message.id and former.file != message.file:
            del self.messages[former.file]
        self.message_files[message.id] = message.file
        self.messages[message.file] = message
        self._routes.pop(message.file, None)


def _attributed(step: Step, writer: Writer | None) -> Step:
    if writer is None:
        return step
    witnessed = writer.digest == step.digest
    by_person = witnessed and writer.person
    return replace(step, writer=writer.dialog, witnessed=witnessed, by_person=by_person)
