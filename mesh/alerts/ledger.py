"""The journal's alerts, each record folded once per process."""

from collections import Counter
from contextlib import suppress
from weakref import WeakKeyDictionary

from recall.drift.alerts import Ledger
from scanner.journal.state import State

_FOLDED: WeakKeyDictionary[State, tuple[Ledger, Counter[str]]] = WeakKeyDictionary()


def ledger_of(state: State) -> Ledger:
    if state not in _FOLDED:
        _FOLDED[state] = Ledger(), Counter()
    ledger, read = _FOLDED[state]
    folds = {"alert": ledger.on_alert, "ack": ledger.on_ack, "reweighted": ledger.on_reweighted}
    for kind, fold in folds.items():
        for record in state.records(kind)[read[kind] :]:
            read[kind] += 1
            # An answer can outlive its alert, whose line was torn.
            with suppress(KeyError, TypeError, ValueError):
                fold(record)
    return ledger
