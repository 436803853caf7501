"""Remember the tests that a check names, to tell the giver if the receiver changes them."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from mesh.workspace.view import Workspace
from scanner.contracts.model import Contract
from scanner.journal import records
from scanner.journal.records import Record


def new_baselines(workspace: Workspace, contracts: Iterable[Contract]) -> Iterator[Record]:
    hashes = cache(_hashes)
    for contract in contracts:
        checkouts = {dialog.checkout for dialog in contract.owers if not dialog.host}
        for checkout in sorted(checkouts) if contract.check and contract.is_open else ():
            if (contract.key, contract.check, checkout) not in workspace.state.evidence.baselines:
                files = hashes(contract.check, checkout)
                yield records.TestsHashed(contract.key, contract.check or "", checkout, files)


def changed_tests(workspace: Workspace, contract: Contract, checkout: str) -> list[str]:
    baselines = workspace.state.evidence.baselines
    before = baselines.get((contract.key, contract.check or "", checkout), {})
    now = {name: _hash(Path(checkout, name)) for name in before}
    return [
        f"{name} ({'changed' if now[name] else 'removed'})"
        for name in sorted(before)
        if now[name] != before[name]
    ]


def _hashes(check: str, checkout: str) -> dict[str, str]:
    from verify.commands.named_tests import named_files

    names = named_files(check, Path(checkout))
    return {name: digest for name in names if (digest := _hash(Path(checkout, name)))}


def _hash(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:12] if path.is_file() else None
    except OSError:
        return None
