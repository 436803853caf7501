"""Take in another host's records. A host speaks for its own dialogs and for nothing else."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import convert
from msgspec.structs import replace

from mesh.sync import MAIL, NOTES, RECORDS, VERSION, Shared
from mesh.sync.copies import is_shared_path
from mesh.workspace import Workspace, acceptance
from mesh.workspace.starts import new_starts
from scanner.contracts.model import Work
from scanner.contracts.parse import CONTRACT_ID, is_inside, read_value
from scanner.dialogs.addresses import Address
from scanner.dialogs.directory import NAME, Dialog
from scanner.errors import BadInput
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.journal.records import Record
from scanner.problems import Problem, Reason
from scanner.proofs import Strength, Verdict
from scanner.text.secrets import mask
from scanner.text.utf8 import as_utf8

# What the person's commands can say. A new check would otherwise run here on another host's word.
_PERSONS_FIELDS = {"status", "reason", "deadline", "review", "note"}


def take_in(workspace: Workspace, host: str, lines: bytes) -> tuple[int, list[Problem]]:
    """Journal what is new or changed. Return how many records that was, and what was wrong."""
    reader, fresh, problems, count = _Reader(workspace, host), list[Record](), [], 0
    with workspace.lock():
        for number, line in enumerate(lines.splitlines(), 1):
            try:
                news = reader.news_in(json.loads(line))
            except (KeyError, TypeError, ValueError, AttributeError, RecursionError, BadInput):
                why = "this record can't be read. Run the same version on every host."
                problems.append(Problem(str(reader.folder / RECORDS), number, why, Reason.SYNC))
                continue
            count += bool(news)
            fresh += news
            # The records after it must find this dialog, and its name taken.
            if news and isinstance(news[0], records.DialogSaved):
                workspace.record(*fresh)
                fresh.clear()
        workspace.record(*fresh)
        workspace.record(*new_starts(workspace, workspace.state.current_contracts()))
    return count, problems


class _Reader:
    """Turns the lines that one host shares into journal records."""

    def __init__(self, workspace: Workspace, host: str) -> None:
        self._workspace, self._host = workspace, host
        self.folder = workspace.home.hosts / host

    def news_in(self, record: Shared) -> list[Record]:
        if record["v"] != VERSION:
            raise ValueError
        key, digest = f"{self._host} {record['kind']} {record['id']}", short_hash(record, length=16)
        readers = {
            "dialog": self.read_dialog,
            "step": self.read_step,
            "proof": self.read_proof,
            "work": self.read_work,
            "message": self.read_message,
            "verdict": self.read_verdict,
        }
        if record["kind"] == "test":
            self.keep_test(record)
        read = readers.get(record["kind"])
        if read is None or self._workspace.state.imported.get(key) == digest:
            return []
        news = [replace(made, origin=self._host) for made in read(record)]
        news[-1] = replace(news[-1], imported={key: digest})
        return news

    def read_dialog(self, record: Shared) -> Iterator[Record]:
        directory, dialog_id = self._workspace.state.directory, _like(r"dlg_\w+", record["id"])
        known = directory.get(dialog_id)
        if known and known.host != self._host:
            raise ValueError
        name, checkout = _like(NAME, record["name"]), self.folder / dialog_id
        wanted = (name, f"{name}.{self._host}", *(_like(NAME, a) for a in record["aliases"]))
        free = [n for n in wanted if (directory.named(n) or known) == known] or [dialog_id]
        if known and known.name in wanted[:2]:
            free.insert(0, known.name)
        names = list(dict.fromkeys((*free, *((known.name, *known.aliases) if known else ()))))
        dialog = Dialog(
            id=dialog_id,
            name=names[0],
            checkout=str(checkout),
            project=str(self.folder / _like(r"dlg_\w+", record["project"])),
            joined=_moment(record["joined"]).isoformat(),
            aliases=tuple(names[1:]),
            group=record["group"] and _text(record["group"]),
            memory=(str(checkout / NOTES), str(checkout / MAIL)),
            host=self._host,
        )
        checkout.mkdir(parents=True, exist_ok=True)
        yield records.DialogSaved(dialog)
        if record["forgotten"]:
            yield records.DialogForgotten(dialog_id)

    def read_step(self, record: Shared) -> Iterator[Record]:
        values = {name: read_value(name, _text(text)) for name, text in record["values"].items()}
        yield records.StepTaken(
            id=_text(record["id"]),
            contract=_like(CONTRACT_ID, record["contract"]),
            file=self._file(record["path"]) if record["path"] else str(self.folder / RECORDS),
            folder=str(self.folder),
            line=1,
            digest="",
            written=_moment(record["written"]),
            values=values,
            writer=record["dialog"] and self._own(record["dialog"]).id,
            by_person=record["by_person"] is True and values.keys() <= _PERSONS_FIELDS,
            judged_by_runs=record.get("judged_by_runs") is True,
            from_git=record.get("from_git") is True,
        )

    def read_proof(self, record: Shared) -> Iterator[Record]:
        yield records.DeliveryJudged(
            at=_moment(record["at"]),
            contract=_like(CONTRACT_ID, record["contract"]).lower(),
            delivery=_text(record["delivery"]),
            check=_text(record["check"]),
            min_passed=record["min_passed"] and int(record["min_passed"]),
            run=_text(record["id"]),
            changed_tests=tuple(_text(name) for name in record["changed_tests"]),
            verdict=Verdict(record["verdict"]),
            reason=self._reason(record),
            strength=Strength(record["strength"]) if "strength" in record else None,
            is_held=record.get("is_held") is True,
            is_sent_back=record.get("is_sent_back") is True,
            diff=_text(record.get("diff", "")),
        )

    def read_work(self, record: Shared) -> Iterator[Record]:
        work = convert(record, Work)
        self._own(work.dialog)
        if work.snapshot.store:
            raise ValueError
        contract = _like(CONTRACT_ID, record["contract"]).lower()
        yield records.WorkDelivered(contract, _text(record["id"]), work)

    def keep_test(self, record: Shared) -> None:
        if not is_inside(record["path"]) or len(record["text"]) > acceptance.LARGEST:
            raise ValueError
        acceptance.keep_test(self._workspace.home, record["path"], record["text"])

    def read_message(self, record: Shared) -> Iterator[Record]:
        sender = self._own(record["dialog"])
        yield records.MessageSent(
            message=_like(r"msg_\w+", record["id"]),
            file=self._file(record["path"]),
            folder=sender.checkout,
            address=Address(sender.id, _text(record["to"])),
            text=_text(record["text"]),
            written=_moment(record["written"]),
        )

    def read_verdict(self, record: Shared) -> Iterator[Record]:
        known = self._workspace.state.evidence.checks.get(record["id"])
        if known and known.origin != self._host:
            raise ValueError
        yield records.ClaimJudged(
            claim=_like(r"clm_\w+", record["id"]),
            file=self._file(record["path"]),
            dialog=self._own(record["dialog"]).id,
            text=_text(record["text"]),
            contracts=tuple(_like(CONTRACT_ID, key) for key in record["contracts"]),
            run="",
            borrowed=False,
            verdict=Verdict(record["verdict"]),
            reason=self._reason(record),
        )

    def _reason(self, record: Shared) -> str:
        return f"reported by the host {self._host}, not run here: {_text(record['reason'] or '')}"

    def _own(self, dialog_id: str) -> Dialog:
        dialog = self._workspace.state.directory.get(dialog_id)
        if not dialog or dialog.host != self._host:
            raise ValueError
        return dialog

    def _file(self, path: str) -> str:
        if not is_shared_path(path):
            raise ValueError
        return str(self.folder / path)


def _like(pattern: str, value: Any) -> str:
    if not re.fullmatch(pattern, value):
        raise ValueError
    return str(value)


def _text(value: Any) -> str:
    return mask(as_utf8(value))


def _moment(value: Any) -> datetime:
    moment = datetime.fromisoformat(value)
    if moment.tzinfo is None:
        raise ValueError
    return moment
