"""Governance's fold of the journal: the latest record about each thing."""

from weakref import WeakKeyDictionary

from mesh.workspace import Workspace
from scanner.journal.log import Record
from scanner.journal.state import State

_FOLDS: WeakKeyDictionary[State, dict[str, tuple[int, dict[str, Record]]]] = WeakKeyDictionary()


def latest(workspace: Workspace, kind: str, key: str) -> dict[str, Record]:
    """Return the last record of ``kind`` for each value of ``key``, oldest first.

    Only records that are new since the last call are read.
    """
    records = workspace.state.records(kind)
    if not records:
        return {}
    folds = _FOLDS.setdefault(workspace.state, {})
    count, found = folds.get(kind, (0, {}))
    for record in records[count:]:
        if isinstance(name := record.get(key), str):
            found.pop(name, None)
            found[name] = record
    folds[kind] = (len(records), found)
    return found
