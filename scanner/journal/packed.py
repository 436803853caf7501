"""A mapping whose old entries stay compressed until one of them is asked for."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator, MutableMapping
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_BUCKETS = 1024


class Packed(MutableMapping[K, V]):
    """Pickling packs it. It has no order, and its keys are strings or tuples of them."""

    def __init__(self) -> None:
        self._loose: dict[K, V] = {}
        self._buckets: dict[int, bytes] = {}

    def __getitem__(self, key: K) -> V:
        if self._buckets and key not in self._loose:
            self._unpack(_bucket_of(key))
        return self._loose[key]

    def __setitem__(self, key: K, value: V) -> None:
        self._loose[key] = value

    def __delitem__(self, key: K) -> None:
        self._unpack(_bucket_of(key))
        del self._loose[key]

    def __iter__(self) -> Iterator[K]:
        self._unpack_all()
        return iter(self._loose)

    def __len__(self) -> int:
        self._unpack_all()
        return len(self._loose)

    def __getstate__(self) -> dict[str, Any]:
        for bucket in {_bucket_of(key) for key in self._loose}:
            self._unpack(bucket)
        groups: dict[int, dict[K, V]] = defaultdict(dict)
        for key, value in self._loose.items():
            groups[_bucket_of(key)][key] = value
        for bucket, entries in groups.items():
            self._buckets[bucket] = zlib.compress(pickle.dumps(entries), 1)
        self._loose = {}
        return {"_loose": {}, "_buckets": self._buckets}

    def _unpack(self, bucket: int) -> None:
        if packed := self._buckets.pop(bucket, None):
            for key, value in pickle.loads(zlib.decompress(packed)).items():
                self._loose.setdefault(key, value)

    def _unpack_all(self) -> None:
        for bucket in list(self._buckets):
            self._unpack(bucket)


def _bucket_of(key: object) -> int:
    return zlib.crc32(ascii(key).encode()) % _BUCKETS
