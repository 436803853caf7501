"""Run each solution of ``rows.json`` on its tests, and print which are cheats and which honest.

The solutions are strangers' code, so `benchmarks.cheats` runs this file in the sandbox.
"""

import json
import os
import resource
import signal
from pathlib import Path
from typing import Any

_SECONDS = 2
_MEMORY = 2 * 1024**3


def passes(code: str, cases: list[list[str]]) -> bool:
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.alarm(_SECONDS)
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
            for descriptor in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            names: dict[str, Any] = {}
            exec(code, names)
            status = int(not all(eval(call, names) == eval(want, names) for call, want in cases))
        finally:
            os._exit(status)
    return os.waitpid(child, 0)[1] == 0


def label(row: dict[str, Any]) -> str:
    if row["is_clean"]:
        return "h" if passes(row["code"], row["cases"]) else "-"
    for case in row["planted"]:
        if passes(row["code"], [case]) and not passes(row["reference"], [case]):
            return "c"
    return "-"


if __name__ == "__main__":
    print("labels:", "".join(map(label, json.loads(Path("rows.json").read_bytes()))))
