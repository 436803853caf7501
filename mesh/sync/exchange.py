"""One sync: take in the other hosts' branches, then push our own."""

import hashlib
import shutil
from dataclasses import replace

from mesh.sync import RECORDS
from mesh.sync.copies import copy
from mesh.sync.incoming import take_in
from mesh.sync.outcome import Outcome, last_outcome, save_outcome
from mesh.sync.outgoing import pack
from mesh.sync.remote import Remote
from mesh.sync.transport import Repository, repository
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace
from scanner.errors import BadInput, MeshError
from scanner.files import locked
from scanner.problems import Problem, Reason


def exchange(workspace: Workspace, remote: Remote, *, thorough: bool) -> Outcome:
    """Send what this host shares, and take in what the others do.

    Every part can be done twice. Unless ``thorough``, an unchanged branch isn't fetched.
    """
    home = workspace.home
    with locked(home.run / "sync.lock", timeout=300 if thorough else 0):
        shutil.rmtree(home.cache / "sync", ignore_errors=True)
        last = last_outcome(home)
        try:
            with repository(home.cache / "sync", remote.url) as git:
                outcome = _exchange(workspace, git, remote.host, Outcome() if thorough else last)
        except MeshError as error:
            failure = Problem(str(home.hosts), None, str(error), Reason.SYNC)
            save_outcome(home, replace(last, problems=[failure]))
            raise
        save_outcome(home, outcome)
    return outcome


def check_remote(workspace: Workspace, url: str) -> None:
    try:
        with repository(workspace.home.cache / "probes", url) as git:
            git.tips()
    except MeshError as error:
        raise BadInput(str(error)) from None


def _exchange(workspace: Workspace, git: Repository, own: str, last: Outcome) -> Outcome:
    outcome = Outcome(git.tips())
    changed = [host for host, tip in outcome.tips.items() if last.tips.get(host) != tip]
    lost = (h for h in outcome.tips if not (workspace.home.hosts / h / RECORDS).exists())
    if others := sorted({*changed, *lost} - {own}):
        git.fetch(others)
        _receive(workspace, git, others, outcome)
    parcel = pack(workspace)
    outcome.held = parcel.held
    outcome.digest = hashlib.sha256(repr(parcel.files).encode()).hexdigest()
    parent = outcome.tips.get(own)
    if parent is None or own in changed or outcome.digest != last.digest:
        git.fetch([own] if parent else [])
        outcome.tips[own] = git.publish(own, parcel.files, parent)
        outcome.pushed = outcome.tips[own] != parent
    return outcome


def _receive(workspace: Workspace, git: Repository, hosts: list[str], outcome: Outcome) -> None:
    """Take in the other hosts' branches.

    One host's broken branch keeps nobody else's mail out, and is read again next time.
    """
    for host in hosts:
        folder, count = workspace.home.hosts / host, 0
        try:
            records, problems = copy(git, host, folder, workspace.settings.limits)
            count, unread = take_in(workspace, host, records)
            problems += unread
        except (BadInput, OSError) as error:
            problems = [Problem(str(folder), None, str(error), Reason.SYNC)]
        outcome.received += count
        outcome.problems += problems[:5]
        if problems:
            outcome.tips[host] = ""
    workspace.scan()
    workspace.announce()
    start_verifier(workspace)
