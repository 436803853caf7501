"""Keep the extensions' records unfolded, so that reading the journal imports no extension."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar, cast

from scanner.journal.packed import Packed
from scanner.journal.records import Record


class Fold(Protocol):
    """What one extension's records add up to."""

    extension: str

    def apply(self, record: Record) -> None: ...


F = TypeVar("F", bound=Fold)


class ExtensionRecords:
    def __init__(self) -> None:
        self._records: Packed[str, list[Record]] = Packed()
        self._folds: dict[str, Fold] = {}

    def add(self, record: Record) -> None:
        self._records.setdefault(record.extension, []).append(record)
        if fold := self._folds.get(record.extension):
            fold.apply(record)

    def of(self, extension: str) -> Sequence[Record]:
        """Return an extension's records, oldest first."""
        return self._records.get(extension, ())

    def folded(self, kind: type[F]) -> F:
        """Return an extension's state. It is folded on first use, and kept current from then on."""
        if kind.extension not in self._folds:
            fold = kind()
            for record in self.of(kind.extension):
                fold.apply(record)
            self._folds[kind.extension] = fold
        return cast(F, self._folds[kind.extension])

    def __getstate__(self) -> dict[str, Any]:
        """Leave the folds out of a checkpoint, because loading one would import its extension."""
        return {"_records": self._records, "_folds": {}}
