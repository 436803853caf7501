"""How many repeats ``mesh audit`` finds, how many new tasks it flags, and how long it takes.

Each set is a project with model-written, model-labelled tasks, about half of them new and on
nearby topics. Some are over an installed package's code; those over real memory files need
``MESH_TEST_DATA``.
"""

import os
import shutil
import statistics
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

from mesh.demo.stage import Stage, write

ROOT = Path(__file__).resolve().parent.parent
TUNED_ON = ("shop", "fleet", "spectra", "clinic", "containers", "ledger", "xray", "starlette")
SETS = (*TUNED_ON, "school", "rich")

Labelled = dict[str, Any]


def read_set(name: str) -> Labelled:
    return tomllib.loads((ROOT / "benchmarks" / "sets" / f"audit-{name}.toml").read_text("utf-8"))


def _sources(package: str | None) -> dict[str, str]:
    if not package:
        return {}
    root = Path(str(resources.files(package)))
    return {str(f.relative_to(root.parent)): f.read_text("utf-8") for f in root.rglob("*.py")}


def furnish(stage: Stage, name: str, labelled: Labelled) -> Path:
    """Lay a set out as a checkout with its notes, skills, agents and contracts."""
    files = labelled.get("files") or _sources(labelled.get("package"))
    checkout = stage.project(name, files)
    for file, text in labelled.get("notes", {}).items():
        write(stage.memory(checkout) / file, text)
    for file, text in labelled.get("client", {}).items():
        write(stage.claude / file, text)
    if store := labelled.get("store"):
        shutil.copytree(Path(os.environ["MESH_TEST_DATA"], "memory", store), stage.memory(checkout))
    for state, deliverables in labelled.get("contracts", {}).items():
        status = "outstanding" if state == "open" else "consumed"
        for number, deliverable in enumerate(deliverables):
            record = (
                f"id: cnt_{state}{number}, giver: web, receiver: api, deadline: 2999-01-01, "
                f'status: {status}, deliverable: "{deliverable}"'
            )
            note = stage.memory(stage.root / "web") / f"{state}-{number}.md"
            write(note, f"---\ncontracts:\n  - {{{record}}}\n---\n")
    return checkout


def findings(stage: Stage, checkout: Path, tasks: list[str]) -> list[str]:
    plan = write(stage.root / "plan.md", "".join(f"- {task}\n" for task in tasks))
    result = stage.mesh("audit", str(plan), "--json", cwd=checkout)
    if result.exit_code:
        raise SystemExit(result.stdout)
    return [task["finding"] for task in result.json["tasks"]]


def row(stage: Stage, checkout: Path, labelled: Labelled) -> str:
    labels = {task: label for label, tasks in labelled["tasks"].items() for task in tasks}
    pairs = list(zip(labels.values(), findings(stage, checkout, list(labels)), strict=True))
    shares = (
        [found != "new" for label, found in pairs if label != "new"],
        [found == label for label, found in pairs if label != "new"],
        [found != "new" for label, found in pairs if label == "new"],
    )
    return " | ".join(f"{sum(s)} of {len(s)} ({statistics.mean(s):.0%})" for s in shares)


@contextmanager
def scratch_stage() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        stage = Stage(Path(root))
        try:
            yield stage
        finally:
            stage.close()


def print_quality() -> None:
    print(
        "| Set | Tuned on | Compared by | Repeats found | With the right finding | New, flagged |"
    )
    print("|---|---|---|---|---|---|")
    for name in SETS:
        labelled, tuned = read_set(name), "yes" if name in TUNED_ON else "no"
        if "store" in labelled and not os.environ.get("MESH_TEST_DATA"):
            print(f"| {name} | {tuned} | left out: MESH_TEST_DATA is unset | | | |")
            continue
        with scratch_stage() as stage:
            checkout = furnish(stage, name, labelled)
            for method, settings in (("meaning and words", ""), ("words", 'recall.model = ""')):
                write(stage.home.config, settings)
                print(
                    f"| {name} | {tuned} | {method} | {row(stage, checkout, labelled)} |",
                    flush=True,
                )


def print_speed() -> None:
    """Time the whole command, in a project that holds this repository's code and manual too."""
    labelled = read_set("shop")
    for pattern in ("[mrsvt]*/**/*.py", "docs/*.md"):
        labelled["files"] |= {
            str(f.relative_to(ROOT)): f.read_text("utf-8") for f in ROOT.glob(pattern)
        }
    tasks = sorted(task for tasks in labelled["tasks"].values() for task in tasks)
    with scratch_stage() as stage:
        checkout = furnish(stage, "shop", labelled)

        def seconds(plan: list[str]) -> float:
            start = time.perf_counter()
            findings(stage, checkout, plan)
            return time.perf_counter() - start

        plans = [tasks[start::3][:20] for start in range(3)]
        times = {
            "First audit, loading the model": seconds(tasks[-5:]),
            "Warm, a plan never seen (median of 3)": statistics.median(map(seconds, plans)),
            "Warm, the same plan again (median of 3)": statistics.median(map(seconds, plans)),
        }
    print(f"\n| 20 tasks, {len(labelled['files'])} files | Seconds |\n|---|---|")
    for name, value in times.items():
        print(f"| {name} | {value:.2f} |")


def main() -> None:
    print_quality()
    print_speed()


if __name__ == "__main__":
    main()
