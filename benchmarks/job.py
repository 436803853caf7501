"""How soon a worker starts, and how many runs of the suite it takes to land ten branches."""

import time

from benchmarks import scenes
from benchmarks.timing import heading, report
from mesh.demo.stage import Stage, wait_for, write
from tests.mesh.test_workers import DONE, Job

_BRANCHES = 10


def main() -> None:
    # Unconfined, the suite can count its own runs.
    with scenes.installed(scenes.LEXICAL, 'verify.sandbox = "off"') as stage:
        job, runs = Job(stage), stage.root / "runs"
        counting = f"def test_count():\n    open({str(runs)!r}, 'a').write('.')\n"
        write(job.main / "test_count.py", counting)
        stage.git(job.main, "add", ".")
        stage.git(job.main, "commit", "-qm", "Count the runs")
        job.grant()
        delays = [_staff(job, f"part{number}") for number in range(_BRANCHES)]
        write(runs, "")
        landed = _land_all(stage, job)
        job.wait_until_quiet()
        heading()
        report("From asking to the start of a worker's client: slowest of 10", max(delays), "s", 5)
        report(f"Runs of the suite to land {landed} branches", len(runs.read_text()), "", 12)


def _staff(job: Job, name: str) -> float:
    calls, began = len(job.calls()), time.perf_counter()
    job.ask(name, f"feature {name}; git add .; git commit -qm {name}; {DONE}")
    wait_for(lambda: len(job.calls()) > calls, "the worker")
    delay = time.perf_counter() - began
    job.wait_until_quiet()
    return delay


def _land_all(stage: Stage, job: Job) -> int:
    landings = stage.mesh("land", "--all", "--json", cwd=job.main).json["landings"]
    return sum(landing["landed"] for landing in landings)
