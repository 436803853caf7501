"""Time steps side by side, and print them beside their targets."""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

FLOOR = "Floor"

Step = Callable[[], float]
"""Does something once, and returns the seconds that count."""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def floor() -> float:
    command = [sys.executable, "-I", "-S", "-c", "pass"]
    return seconds(lambda: subprocess.run(command, input=b"", capture_output=True, check=True))


def interleaved(steps: Mapping[str, Step], rounds: int) -> dict[str, list[float]]:
    """Run each step and the floor once a round, in a new order each time."""
    order, chance = [(FLOOR, floor), *steps.items()], random.Random(0)
    times: dict[str, list[float]] = {name: [] for name, _ in order}
    for _ in range(rounds):
        for name, step in chance.sample(order, len(order)):
            times[name].append(step())
    return times


def p99(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[98]


def heading() -> None:
    print("| What | Measured | Target | |\n|---|---|---|---|")


def report(what: str, value: float, unit: str, most: float | None = None, aside: str = "") -> None:
    figure = f"{value:,.{0 if value >= 100 or value == int(value) else 1 if value >= 10 else 2}f}"
    target = "" if most is None else f"{most:g} {unit}".strip()
    verdict = "" if most is None else "met" if value <= most else "**missed**"
    measured = f"{figure} {unit}".strip() + (f" ({aside})" if aside else "")
    print(f"| {what} | {measured} | {target} | {verdict} |")


def report_on_floor(what: str, value: float, times: Mapping[str, list[float]], most: float) -> None:
    base = statistics.median(times[FLOOR])
    report(what, value / base, "× floor", most, f"{value * 1000:.0f} ms; floor {base * 1000:.1f}")
