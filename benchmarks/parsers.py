"""Look for slow regular expressions: repeat a parser's own words, and see how its time grows."""

import contextlib
import random
from collections.abc import Callable

from benchmarks.timing import heading, report, seconds
from scanner.errors import BadInput
from tests.faults.parsers import COMMON, PARSERS

_SHORT, _LONG, _PAIRS = 10_000, 100_000, 150


def main() -> None:
    heading()
    for name, (parse, words) in PARSERS.items():
        pieces, chance = words + COMMON, random.Random(0)
        shapes = [("", piece) for piece in pieces]
        shapes += [(chance.choice(words), piece) for piece in pieces]
        shapes += [("", chance.choice(words) + chance.choice(pieces)) for _ in range(_PAIRS)]
        slowest = sorted(shapes, key=lambda shape: timed(parse, *shape, _SHORT))[-5:]
        took, (start, unit) = max((timed(parse, *shape, _LONG), shape) for shape in slowest)
        growth = took / min(timed(parse, start, unit, _SHORT) for _ in range(3))
        report(f"{name}: the worst 100 KB", took * 1000, "ms", aside=f"{growth:.0f} × its 10 KB")


def timed(parse: Callable[[str], object], start: str, unit: str, size: int) -> float:
    def attempt() -> None:
        with contextlib.suppress(BadInput):
            parse(start + unit * (size // len(unit)) + "!")

    return seconds(attempt)
