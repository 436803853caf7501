"""State: what the journal's records add up to. Only `State.apply` changes it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from scanner.contracts.lifecycle import fold
from scanner.contracts.model import Contract, Freeing, Proof, Status, Step, Work
from scanner.dialogs.directory import Dialog, Directory, party_key
from scanner.dialogs.messages import Message, Route, route
from scanner.journal import records
from scanner.journal.deliveries import Deliveries
from scanner.journal.evidence import Evidence
from scanner.journal.extension_records import ExtensionRecords
from scanner.journal.merges import Merges
from scanner.journal.packed import Packed
from scanner.journal.recency import Recency
from scanner.journal.records import Record
from scanner.journal.turns import Turns
from scanner.journal.workers import Workers
from scanner.proofs import Verdict

_RECENTLY_CLOSED = 30
_RECENTLY_CLOSED_NEARBY = 20


class State:
    def __init__(self) -> None:
        self.deliveries = Deliveries()
        self.evidence = Evidence()
        self.extensions = ExtensionRecords()
        self.merges = Merges()
        self.turns = Turns()
        self.workers = Workers()
        self.paused = False
        self.resumed_at = 0.0
        self.freeings: Packed[str, list[Freeing]] = Packed()
        self.remote: records.RemoteSet | None = None
        self.revision = 0
        """Counts the records that could change what anyone is told."""
        self.contract_revision = 0
        """Counts the changes to contracts."""
        self.imported: Packed[str, str] = Packed()
        """A digest of each record that came from another host, by its key."""
        self.writers: Packed[str, records.Writer] = Packed()
        self.steps: Packed[str, list[Step]] = Packed()
        self.unopened: set[str] = set()
        """The contracts that have steps, but none that names both parties."""
        self.with_seals: set[str] = set()
        """The contracts that have had sealed tests."""
        self.proofs: Packed[str, list[Proof]] = Packed()
        self.work: Packed[str, dict[str, Work]] = Packed()
        """By contract, and then by the step that said "done"."""
        self.messages: dict[str, Message] = {}
        self.message_files: dict[str, str] = {}
        """The file of each message, by its id."""
        self.forgotten: set[str] = set()
        self._dialogs: dict[str, Dialog] = {}
        self._directory: Directory | None = None
        self._contracts: dict[str, Contract | None] = {}
        self._recency = Recency()
        self._in_file: Packed[str, set[str]] = Packed()
        self._tied: dict[str, set[str]] = defaultdict(set)
        self._workers: set[str] = set()
        self._folders: set[str] = set()
        self._routes: dict[str, Route] = {}
        self._folds: dict[type[Record], Callable[[Any], None]] = {
            records.DialogSaved: self._save_dialog,
            records.DialogForgotten: self._forget_dialog,
            records.Paused: self._pause,
            records.RemoteSet: self._set_remote,
            records.Writer: self._set_writer,
            records.StepTaken: self._add_step,
            records.DeliveryJudged: self._add_proof,
            records.WorkDelivered: self._add_work,
            records.FactSeen: self.evidence.add_fact,
            records.GuardWeakened: self.evidence.add_weakened_guard,
            records.StartKept: self.evidence.add_start,
            records.StartChecked: self.evidence.add_start_check,
            records.MessageSent: self._add_message,
            records.Trusted: self.evidence.add_trust,
            records.SandboxSeen: self.evidence.note_sandbox,
            records.MandateGiven: self.evidence.add_mandate,
            records.ContractFreed: self._free,
            records.WorkerChanged: self.workers.apply,
            records.Granted: self.evidence.add_grant,
            records.WorkTakenOut: self._take_out,
            records.Distrusted: self.evidence.remove_trust,
            records.ClaimQueued: self.evidence.enqueue,
            records.ClaimUnqueued: self.evidence.dequeue,
            records.RunMade: self.evidence.add_run,
            records.JobFailed: self.evidence.add_failed_job,
            records.ClaimJudged: self.evidence.add_verdict,
            records.ObservedRun: self.evidence.add_observation,
            records.SessionStartKept: self.turns.add_start,
            records.TurnEnded: self.turns.add_end,
            records.TurnChecked: self.turns.add_check,
            records.ProofAwaited: self.evidence.await_proof,
            records.TestsHashed: self._change_nothing,
            records.ConflictsFound: self.merges.set_conflicts,
            records.LandingTried: self.merges.add_landing,
            records.PullRequestMade: self.merges.add_pull_request,
            records.MainMoved: self.merges.move_main,
            records.WorkLanded: self._add_landed,
            records.MainChecked: self._add_main_check,
            records.ContextBegan: self.deliveries.begin_context,
            records.Shown: self.deliveries.add_shown,
            records.WaitingChanged: self._change_nothing,
            records.Silenced: self.deliveries.silence,
            records.Notified: self.deliveries.add_notified,
        }

    def apply(self, record: Record) -> None:
        if record.extension:
            self.extensions.add(record)
        else:
            self._folds[type(record)](record)
        if record.imported:
            self.imported.update(record.imported)
        if not record.is_routine:
            self.revision += 1

    @property
    def directory(self) -> Directory:
        if self._directory is None:
            self._directory = Directory(self._dialogs.values())
        return self._directory

    @property
    def contracts(self) -> dict[str, Contract]:
        """Every contract there has ever been, by its lower-cased id. This reads them all."""
        return {contract.key: contract for contract in self._folded(self.steps)}

    def contract(self, key: str) -> Contract | None:
        if key not in self._contracts and key in self.steps:
            work = self.work.get(key, {})
            ours = [*self.proofs.get(key, ()), *self.freeings.get(key, ())]
            contract = fold(self.steps[key], ours, work, self.directory)
            self._contracts[key] = contract
            if contract and not contract.is_open:
                self._recency.closed.add(key)
        return self._contracts.get(key)

    def current_contracts(self) -> list[Contract]:
        """Return the open contracts, the latest closed ones, and the latest not yet in main."""
        recency = self._recency
        keys = {one.key for one in self._folded(recency.maybe_open()) if one.is_open}
        keys.update(recency.latest_closed(_RECENTLY_CLOSED, recency.closed))
        keys.update(recency.latest_closed(_RECENTLY_CLOSED, recency.unfinished))
        return self._folded(keys)

    def contracts_near(self, dialog: Dialog) -> list[Contract]:
        """Return the current contracts that may concern ``dialog``'s project, and fold no more."""
        recency, near = self._recency, self._keys_tied_to(self.directory.of_project(dialog.project))
        keys = {one.key for one in self._folded(near - recency.closed) if one.is_open}
        keys.update(recency.latest_closed(_RECENTLY_CLOSED_NEARBY, near))
        keys.update(recency.latest_closed(_RECENTLY_CLOSED_NEARBY, near & recency.unfinished))
        return self._folded(keys)

    def contracts_under_way(self) -> list[Contract]:
        """Return the open contracts that someone has taken on."""
        taken = self._folded(self._recency.taken - self._recency.closed)
        return [contract for contract in taken if contract.is_open and contract.holder]

    def sealed_contracts(self) -> list[Contract]:
        """Return those whose sealed tests are still secret: they may yet land, and haven't."""
        return [
            contract
            for contract in self._folded(self.with_seals)
            if (contract.is_open or contract.work) and not self.merges.on_main(contract)
        ]

    def shed(self) -> None:
        """Drop what can be worked out again, but first learn which contracts are closed."""
        self._folded(self._recency.maybe_open())
        self._contracts, self._routes = {}, {}

    def _folded(self, keys: Iterable[str]) -> list[Contract]:
        return [contract for key in sorted(keys) if (contract := self.contract(key))]

    def _keys_tied_to(self, dialogs: list[Dialog]) -> set[str]:
        ties = {party_key(name) for one in dialogs for name in (one.id, one.name, *one.aliases)}
        ties.update(known for one in dialogs for known in (one.id, *one.absorbed))
        ties.update(folder for one in dialogs if one.is_main for folder in one.memory)
        checkouts = tuple(f"{one.checkout}/" for one in dialogs)
        ties.update(folder for folder in self._folders if f"{folder}/".startswith(checkouts))
        return set().union(*(self._tied[tie] for tie in ties & self._tied.keys()))

    def blockers_of(self, contract: Contract) -> tuple[str, ...]:
        """Return its prerequisites that aren't done."""
        found = ((name, self.contract(name.lower())) for name in contract.after)
        return tuple(
            earlier.id if earlier else name
            for name, earlier in found
            if earlier is None or earlier.status is not Status.CONSUMED
        )

    def is_ready(self, contract: Contract) -> bool:
        """Whether it waits only for someone to take it."""
        is_free = contract.status is Status.OUTSTANDING and contract.holder is None
        return is_free and not self.blockers_of(contract)

    def projects_with_work(self) -> set[str]:
        """Return the projects here in which something was delivered, or that have a conflict."""
        workers = (self.directory.get(dialog) for dialog in self._workers)
        clashing = (project for project, found in self.merges.conflicts.items() if found)
        return {*(dialog.project for dialog in workers if dialog and not dialog.host), *clashing}

    def agent_of(self, dialog: Dialog) -> str | None:
        """Return the agent that its latest session ran."""
        return self.deliveries.agents.get(dialog.id)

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

    def _save_dialog(self, record: records.DialogSaved) -> None:
        dialog = record.dialog
        # Who may close a contract depends on who its parties and writers are.
        known = [self._dialogs.get(one) for one in (dialog.id, *dialog.absorbed)]
        self._recency.closed -= self._keys_tied_to([dialog, *filter(None, known)])
        self._dialogs[dialog.id] = dialog
        for old in dialog.absorbed:
            self._dialogs.pop(old, None)
        self.forgotten.discard(dialog.id)
        self._directory = None
        self._contracts.clear()
        self._routes.clear()

    def _forget_dialog(self, record: records.DialogForgotten) -> None:
        self.forgotten.add(record.dialog)

    def _pause(self, record: records.Paused) -> None:
        self.paused = record.paused
        if not record.paused:
            self.resumed_at = record.at.timestamp()

    def _free(self, record: records.ContractFreed) -> None:
        self.freeings.setdefault(record.contract, []).append(Freeing(record.at, record.reason))
        self._refold(record.contract)

    def _set_remote(self, record: records.RemoteSet) -> None:
        self.remote = record

    def _set_writer(self, writer: records.Writer) -> None:
        file = writer.file
        self.writers[file] = writer
        if not writer.digest:
            return
        # The watcher can read a note before the hook reports who wrote it.
        for key in self._in_file.get(file, ()):
            steps = self.steps[key]
            last = max(index for index, step in enumerate(steps) if step.file == file)
            if steps[last].digest == writer.digest and not steps[last].witnessed:
                steps[last] = _attributed(steps[last], writer)
                self._refold(key)
        if file in self.messages:
            self._keep(replace(self.messages[file], writer=writer.dialog, by_person=False))

    def _add_step(self, record: records.StepTaken) -> None:
        step = _attributed(_step_of(record), self.writers.get(record.file))
        key = step.contract.lower()
        if step.origin:
            # Its host sends it again once it knows whom a party's name stands for.
            self.steps[key] = [old for old in self.steps.get(key, ()) if old.id != step.id]
        self.steps.setdefault(key, []).append(step)
        if step.values.get("status", Status.OUTSTANDING) != Status.OUTSTANDING:
            self._recency.taken.add(key)
        if step.values.get("sealed_tests"):
            self.with_seals.add(key)
        if step.names_both_parties:
            self.unopened.discard(key)
        elif not any(other.names_both_parties for other in self.steps[key]):
            self.unopened.add(key)
        self._folders.add(step.folder)
        giver, receiver = step.values.get("giver", ""), step.values.get("receiver", "")
        for tie in filter(None, (party_key(giver), party_key(receiver), step.folder, step.writer)):
            self._tied[tie].add(key)
        self._in_file.setdefault(step.file, set()).add(key)
        self._refold(key)

    def _add_proof(self, record: records.DeliveryJudged) -> None:
        proof = Proof(
            at=record.at,
            delivery=record.delivery,
            check=record.check,
            min_passed=record.min_passed,
            verdict=record.verdict,
            reason=record.reason,
            run=record.run,
            changed_tests=record.changed_tests,
            origin=record.origin,
            strength=record.strength,
            is_held=record.is_held,
            diff=record.diff,
            is_sent_back=record.is_sent_back,
            report=record.report,
        )
        self.proofs.setdefault(record.contract, []).append(proof)
        self._refold(record.contract)

    def _add_work(self, record: records.WorkDelivered) -> None:
        self.work.setdefault(record.contract, {})[record.delivery] = record.work
        self._recency.unfinished.add(record.contract)
        self._workers.add(record.work.dialog)
        self._refold(record.contract)

    def _add_landed(self, record: records.WorkLanded) -> None:
        self.merges.add_landed(record)
        self._recency.unfinished.discard(record.contract)
        self._refold(record.contract)

    def _take_out(self, record: records.WorkTakenOut) -> None:
        self.merges.take_out(record)
        self._recency.unfinished.add(record.contract)
        self._refold(record.contract)

    def _add_main_check(self, record: records.MainChecked) -> None:
        self.merges.add_check(record)
        if record.verdict is Verdict.REFUTED:
            self._recency.unfinished.add(record.contract)
        elif record.verdict is Verdict.VERIFIED:
            self._recency.unfinished.discard(record.contract)

    def _refold(self, key: str) -> None:
        self._contracts.pop(key, None)
        self._recency.touch(key)
        self.contract_revision += 1

    def _change_nothing(self, _: Record) -> None:
        """Do nothing: such a record only tells other processes to look again."""

    def _add_message(self, record: records.MessageSent) -> None:
        writer = self.writers.get(record.file)
        message = Message(
            id=record.message,
            file=record.file,
            folder=record.folder,
            address=record.address,
            text=record.text,
            written=record.written,
            writer=writer.dialog if writer else None,
            origin=record.origin,
            by_person=bool(writer and writer.person),
        )
        self._keep(message)

    def _keep(self, message: Message) -> None:
        former = self.messages.get(self.message_files.get(message.id, ""))
        if former and former.id == message.id and former.file != message.file:
            del self.messages[former.file]
        self.message_files[message.id] = message.file
        self.messages[message.file] = message
        self._routes.pop(message.file, None)


def _step_of(record: records.StepTaken) -> Step:
    return Step(
        id=record.id,
        contract=record.contract,
        file=record.file,
        folder=record.folder,
        line=record.line,
        digest=record.digest,
        written=record.written,
        seen=record.at,
        values=record.values,
        writer=record.writer,
        by_person=record.by_person,
        judged_by_runs=record.judged_by_runs,
        from_git=record.from_git,
        origin=record.origin,
    )


def _attributed(step: Step, writer: records.Writer | None) -> Step:
    if writer is None:
        return step
    witnessed = writer.digest == step.digest
    session = writer.session if witnessed else None
    by_person = witnessed and bool(writer.person)
    return replace(
        step, writer=writer.dialog, witnessed=witnessed, by_person=by_person, session=session
    )
