"""What this host shares. Trust, approvals, deliveries and local paths are not among it."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from fnmatch import fnmatchcase

from mesh.sync import MAIL, NOTES, RECORDS, VERSION, Shared
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import claims_in
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, watched
from mesh.workspace.acceptance import read_test
from scanner.contracts.deadlines import parse_time
from scanner.contracts.model import Contract, Step
from scanner.dialogs.directory import Dialog, party_key
from scanner.dialogs.messages import BROADCAST
from scanner.notes.note import Note, read_text
from scanner.problems import Problem, Reason, Unreadable
from scanner.proofs import Judgement, Run, Verdict
from scanner.text.secrets import mask


@dataclass(slots=True)
class Parcel:
    files: dict[str, bytes] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)
    """Where in `files` each shared note is."""
    held: list[Problem] = field(default_factory=list)


def pack(workspace: Workspace) -> Parcel:
    parcel, trees = Parcel(), Trees(workspace)
    records = [*_dialogs(workspace)]
    for note, author in _chosen(workspace):
        _enclose(workspace, parcel, note, author, NOTES)
    records += _messages(workspace, parcel)
    records += _contracts(workspace, parcel)
    for file, path in parcel.paths.items():
        records += _verdicts(workspace, file, path, trees)
    lines = (json.dumps({"v": VERSION, **record}) + "\n" for record in records)
    parcel.files[RECORDS] = "".join(lines).encode()
    return parcel


def _dialogs(workspace: Workspace) -> Iterator[Shared]:
    directory = workspace.state.directory
    for dialog in (dialog for dialog in directory if not dialog.host):
        yield {
            "kind": "dialog",
            "id": dialog.id,
            "name": dialog.name,
            "aliases": dialog.aliases,
            "project": (directory.at(dialog.project) or dialog).id,
            "group": dialog.group,
            "joined": dialog.joined,
            "forgotten": dialog.id in workspace.state.forgotten,
        }


def _chosen(workspace: Workspace) -> Iterator[tuple[Note, Dialog]]:
    dialogs = [dialog for dialog in workspace.dialogs if not dialog.host]
    wanted = {
        (folder.path + os.sep, glob.casefold())
        for dialog in dialogs
        for glob in workspace.settings_for(dialog).sync.share
        for folder in watched.folders_of(dialog)
    }
    for file in sorted(workspace.catalog.files()) if wanted else ():
        is_chosen = any(
            file.startswith(folder) and fnmatchcase(file[len(folder) :].casefold(), glob)
            for folder, glob in wanted
        )
        note = workspace.catalog.note(file) if is_chosen else None
        if note and (author := workspace.state.author(file, note.folder)) in dialogs and author:
            yield note, author


def _enclose(workspace: Workspace, parcel: Parcel, note: Note, author: Dialog, kind: str) -> None:
    """Add the note's text, or the reason for holding it back."""
    try:
        text = read_text(note.file, workspace.settings.limits)[0]
    except (Unreadable, FileNotFoundError):
        return
    path = f"{author.id}/{kind}/{os.path.relpath(note.file, note.folder)}"
    if (masked := mask(text)) != text:
        pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
        line = next(number for number, (plain, hidden) in enumerate(pairs, 1) if plain != hidden)
        why = "it holds a secret, so it is held back from sync. Remove the secret."
        parcel.held.append(Problem(note.file, line, why, Reason.HELD_BACK, "secret"))
    elif path in parcel.files:
        why = "another shared note has this name, so it is held back from sync. Rename one."
        parcel.held.append(Problem(note.file, None, why, Reason.HELD_BACK, "name"))
    else:
        parcel.files[path], parcel.paths[note.file] = text.encode(), path


def _messages(workspace: Workspace, parcel: Parcel) -> Iterator[Shared]:
    """Yield the messages that go to other hosts.

    A message travels unless all that it names are on this host.
    """
    state = workspace.state
    for message in state.messages.values():
        route, is_for_all = state.route(message), party_key(message.address.to) in BROADCAST
        far = [dialog.id for dialog in route.named if dialog.host]
        to = "all" if is_for_all else "_".join(filter(None, (*far, route.unknown)))
        if message.origin or not to or not route.origin or route.origin.host:
            continue
        note = workspace.catalog.note(message.file)
        if note and message.file not in parcel.paths:
            _enclose(workspace, parcel, note, route.origin, MAIL)
        if all(problem.file != message.file for problem in parcel.held):
            path = f"{route.origin.id}/{MAIL}/{os.path.relpath(message.file, message.folder)}"
            yield {
                "kind": "message",
                "id": message.id,
                "dialog": route.origin.id,
                "to": to,
                "text": message.text,
                "written": message.written.isoformat(),
                "path": parcel.paths.get(message.file, path),
            }


def _contracts(workspace: Workspace, parcel: Parcel) -> Iterator[Shared]:
    """Yield what other hosts are told of contracts.

    Only the steps travel. The rest of a contract's note stays, unless it is shared.
    """
    state = workspace.state
    for key, steps in state.steps.items():
        for step in (step for step in steps if not step.origin):
            author = state.directory.get(step.writer) or state.directory.owner(step.folder)
            yield {
                "kind": "step",
                "id": step.id,
                "contract": step.contract,
                "dialog": author and author.id,
                "by_person": step.by_person,
                "written": step.written.isoformat(),
                "values": _portable(workspace, step),
                "path": parcel.paths.get(step.file),
                **_if_set(judged_by_runs=step.judged_by_runs, from_git=step.from_git),
            }
        if contract := state.contract(key):
            yield from _acceptance_tests(workspace, contract, parcel)
            yield from _work(workspace, contract)
            yield from _proofs(workspace, contract)


_STAY_HERE = ("base", "added", "removed")


def _is_for_another_host(contract: Contract) -> bool:
    return bool(contract.asker and contract.asker.host)


def _work(workspace: Workspace, contract: Contract) -> Iterator[Shared]:
    for delivery, work in workspace.state.work.get(contract.key, {}).items():
        dialog = workspace.state.directory.get(work.dialog)
        if dialog and not dialog.host:
            files = work.changed_files if _is_for_another_host(contract) else ()
            shared = replace(work, snapshot=replace(work.snapshot, store=None), changed_files=files)
            fields = {
                name: value for name, value in asdict(shared).items() if name not in _STAY_HERE
            }
            yield {"kind": "work", "id": delivery, "contract": contract.key, **fields}


def _proofs(workspace: Workspace, contract: Contract) -> Iterator[Shared]:
    """Yield the verdicts. Only a giver on another host gets what it needs to review a held one."""
    for proof in workspace.state.proofs.get(contract.key, ()):
        if proof.origin:
            continue
        run = workspace.state.evidence.runs.get(proof.run)
        shared = {
            "kind": "proof",
            "id": f"{proof.delivery}.{proof.run}",
            "contract": contract.key,
            "at": proof.at.isoformat(),
            "delivery": proof.delivery,
            "check": proof.check,
            "min_passed": proof.min_passed,
            "verdict": proof.verdict,
            "reason": _without_output(Judgement(proof.verdict, proof.reason, run)),
            "changed_tests": proof.changed_tests if _is_for_another_host(contract) else (),
            **_if_set(
                strength=proof.strength, is_held=proof.is_held, is_sent_back=proof.is_sent_back
            ),
        }
        if proof.is_held and _is_for_another_host(contract):
            shared |= _if_set(reason=proof.reason, diff=proof.diff)
        elif proof.report and not _is_for_another_host(contract):
            # Even a pass names tests, with their files and parameters.
            shared["reason"] = _counts_only(run)
        yield shared


def _without_output(judgement: Judgement) -> str | None:
    """Return a reason that may travel. That of anything but a pass can quote the run's output."""
    if judgement.verdict is Verdict.VERIFIED:
        return judgement.reason
    return _counts_only(judgement.run)


def _counts_only(run: Run | None) -> str:
    if run and run.passed is not None:
        return f"{run.passed} passed, {run.failed or 0} failed; the details stay on that host"
    return "the details stay on that host"


def _if_set(**values: object) -> Shared:
    """Drop the empty values. A record that gained a key would be taken in again as changed."""
    return {key: value for key, value in values.items() if value}


def _acceptance_tests(workspace: Workspace, contract: Contract, parcel: Parcel) -> Iterator[Shared]:
    # The receiver may be a worktree that hasn't joined yet.
    project = workspace.state.directory.named(contract.receiver.partition("@")[0])
    receivers = contract.receivers or filter(None, [project])
    if not contract.is_open or any(not dialog.host for dialog in receivers):
        return
    for test in contract.acceptance_tests:
        content = read_test(workspace.home, test)
        text = (content or b"").decode()
        if mask(text) != text:
            why = f"its test {test.path} holds a secret, so it is held back from sync. Remove it."
            parcel.held.append(Problem(contract.file, None, why, Reason.HELD_BACK, test.path))
        elif content is not None:
            yield {
                "kind": "test",
                "id": f"{test.path}={test.digest}",
                "path": test.path,
                "text": text,
            }


def _portable(workspace: Workspace, step: Step) -> dict[str, str]:
    """Return a step's values in a form that means the same on any host.

    Elsewhere a name can be another dialog's, and local time another moment.
    """
    values = dict(step.values)
    if not step.witnessed:
        # The other host can't tell that nobody was seen writing it.
        values.pop("review", None)
    for party in values.keys() & {"giver", "receiver"}:
        if dialog := workspace.state.directory.named(values[party]):
            values[party] = dialog.id
    for moment in values.keys() & {"deadline", "issued_at", "consumed_at"}:
        values[moment] = values[moment] and parse_time(values[moment]).isoformat()
    return values


def _verdicts(workspace: Workspace, file: str, path: str, trees: Trees) -> Iterator[Shared]:
    note = workspace.note_in_full(file)
    for filed in claims_in(workspace, note) if note else ():
        judgement = standing(workspace, filed, trees)
        if filed.dialog and judgement.verdict is not Verdict.UNVERIFIED:
            yield {
                "kind": "verdict",
                "id": filed.id,
                "dialog": filed.dialog.id,
                "path": path,
                "text": filed.claim.text,
                "contracts": filed.contracts,
                "verdict": judgement.verdict,
                "reason": _without_output(judgement),
            }
