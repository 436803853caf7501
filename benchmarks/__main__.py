"""Run benchmarks by name. Each is a module with a ``main``."""

import importlib
import sys

USUAL = (
    *("hooks", "scan", "delivery", "growth", "flow", "job", "merges", "faults", "parsers"),
    *("verification", "claims", "model", "recall", "queries", "tiers", "drift", "audit"),
)
ALL = (*USUAL, "soak", "projects", "history", "cheats", "findings")


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in ALL]:
        sys.exit(f"bench: there is no benchmark {unknown[0]}. Choose from: {', '.join(ALL)}.")
    for name in names or USUAL:
        print(f"\n## {name}\n")
        importlib.import_module(f"benchmarks.{name}").main()


if __name__ == "__main__":
    main(sys.argv[1:])
