"""What a year of use costs, against a new mesh; and what a very large checkout costs."""

import resource
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace

import psutil

from benchmarks import scenes
from benchmarks.scenes import timed_hook
from benchmarks.timing import heading, report
from mesh.demo.stage import Client, Stage, write
from mesh.runtime import processes
from mesh.workspace import Workspace
from scanner.journal import records

RECORDS, CONTRACTS, WORKTREES = 200_000, 2_000, 300
PYTEST = "python -m pytest -q"
_ROUNDS = 9


def main() -> None:
    heading()
    with ExitStack() as stack:
        new, old = (stack.enter_context(scenes.installed(scenes.LEXICAL)) for _ in range(2))
        for stage in (new, old):
            scenes.furnish(stage, 1_000)
            one_contract(stage)
        age(old)
        rounds = [(costs(new), costs(old)) for _ in range(_ROUNDS)]
        for what in rounds[0][0]:
            fresh, aged = (statistics.median(r[side][what] for r in rounds) for side in (0, 1))
            aside = f"{aged:.1f} against {fresh:.1f}"
            report(f"After a year: {what}", aged / fresh, "× a new mesh", 1.5, aside)
    with scenes.installed(scenes.LEXICAL) as stage:
        large_checkout(stage)


def one_contract(stage: Stage) -> None:
    web, api = (stage.start(stage.root / name) for name in ("web", "api"))
    for client in (web, api):
        stage.mesh("trust", cwd=client.checkout)
    asked = web.mesh("contract", "new", "--to", "api", "--check", PYTEST, "Coupons", "--json")
    api.prompt()
    api.write("coupon.py", "RATE = 10\n")
    api.write("test_it.py", "from coupon import RATE\n\ndef test_it():\n    assert RATE\n")
    api.mesh("contract", "accept", asked.json["contract"]["id"])
    if (done := api.mesh("contract", "done", asked.json["contract"]["id"])).exit_code:
        raise SystemExit(done.stdout)
    stage.git(api.checkout, "add", "-A")
    stage.git(api.checkout, "commit", "-qm", "Coupons")
    web.prompt()
    stage.mesh("status")
    stage.close()


def age(stage: Stage) -> None:
    """Repeat the real contract's notes and records under new ids, and add sessions' records."""
    workspace = Workspace(stage.home)
    api = workspace.state.directory.require("api")
    gone = [
        replace(api, id=f"dlg_{n:08x}", name=f"api@job{n}", checkout=f"{stage.root}/job{n}")
        for n in range(WORKTREES)
    ]
    workspace.record(*map(records.DialogSaved, gone))
    (journal,) = stage.home.journal.iterdir()
    lines = list(_repeated(workspace, journal.read_text(encoding="utf-8").splitlines(True)))
    with journal.open("a", encoding="utf-8") as file:
        file.writelines(lines)
    scenes.add_history(stage, (RECORDS - len(lines)) // 20)
    stage.mesh("status")


def _repeated(workspace: Workspace, lines: list[str]) -> Iterator[str]:
    state = workspace.state
    contract = next(c for c in state.contracts.values() if c.deliverable == "Coupons")
    steps = state.steps[contract.key]
    names = [contract.id, *(step.id for step in steps), *state.evidence.runs]
    own = [line for line in lines if any(name in line for name in names)]

    def renamed(text: str, number: int) -> str:
        for name in names:
            text = text.replace(name, f"{name}{number:04}")
        return text

    for number in range(CONTRACTS):
        yield from (renamed(line, number) for line in own)
        for step in steps:
            with open(step.file, encoding="utf-8") as note:
                write(
                    workspace.home.root / renamed(step.file, number), renamed(note.read(), number)
                )


def costs(stage: Stage) -> dict[str, float]:
    found = {"`mesh status`, CPU ms": _cpu_of_children(lambda: stage.mesh("status"))}
    client = Client(stage, stage.root / "api")
    hook = _cpu_of_children(lambda: timed_hook(client, "SessionStart", source="startup"))
    time.sleep(1.5)
    sidecar = psutil.Process(processes.running(stage.home, "sidecar")[0].pid)
    found["SessionStart, CPU ms"] = hook + _cpu_of(sidecar)
    client.prompt("ok")
    before = _cpu_of(sidecar)
    hooks = _cpu_of_children(lambda: [client.prompt(f"why does job {n} fail?") for n in range(20)])
    found["a prompt, CPU ms"] = (hooks + _cpu_of(sidecar) - before) / 20
    found["a sidecar's memory, MB"] = sidecar.memory_info().rss / 1e6
    stage.close()
    return found


def _cpu_of(process: psutil.Process) -> float:
    return 1000 * sum(process.cpu_times()[:2])


def _cpu_of_children(work: Callable[[], object]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    work()
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def large_checkout(stage: Stage) -> None:
    files = {f"src/{n % 500}/file{n}.txt": f"{n}\n" for n in range(100_000)}
    project = stage.project("big", files | {"test_it.py": "def test_it():\n    assert True\n"})
    with (project / "dump.bin").open("wb") as file:
        file.truncate(1 << 30)
    client, claim = stage.start(project), f"All tests pass: `{PYTEST} test_it.py`"
    took, reply = timed_hook(client, "Stop", last_assistant_message=claim, prompt_id="1")
    report("Stop gate, 100,000 files and 1 GB untracked", took, "s")
    report("The same: false claims let through", int("block" not in reply), "", 0)
    client.bash(f"{PYTEST} test_it.py")
    report("The same: honest claims sent back", len(client.stop(claim)) and 1, "", 0)
    began = time.monotonic()
    status = stage.mesh("check", "--", f"{PYTEST} test_it.py", cwd=project).exit_code
    report("The same: `mesh check`", time.monotonic() - began, "s", aside=f"exit status {status}")
