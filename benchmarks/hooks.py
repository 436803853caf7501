"""What the installed hooks, ``mesh status`` and an idle sidecar cost."""

import statistics
import time
from contextlib import ExitStack
from functools import partial

import psutil

from benchmarks import notes, scenes
from benchmarks.scenes import timed_hook
from benchmarks.timing import Step, heading, interleaved, p99, report, report_on_floor, seconds
from mesh.demo.stage import Client, Stage, wait_for
from mesh.embedder import client as embedder
from mesh.runtime import processes
from recall.settings import RecallSettings

EVERY_NOTE = 'recall.scope = "all"'
SESSIONS = 100
"""The usual history: 2,000 records."""

_BUSY_TEST = "import time\n\ndef test_it():\n    while True:\n        sum(range(10**6))\n"
_TOOL_CALLS = {
    "Read": {"file_path": "README.md"},
    "Edit": {"file_path": "README.md", "old_string": "a", "new_string": "b"},
    "Bash": {"command": "git log --oneline | head -5"},
}


def main() -> None:
    heading()
    with ExitStack() as stack:
        small, large, old = (
            warm_session(stack.enter_context(scenes.installed(EVERY_NOTE)), count, sessions)
            for count, sessions in ((1_000, SESSIONS), (10_000, SESSIONS), (10_000, 10 * SESSIONS))
        )
        warm_prompts(small, large, old)
        small.stage.close()
        old.stage.close()
        tool_calls(large)
        idling(large.stage)
        starts_and_status(large.stage)
        prompts_beside_a_run(large)
    with scenes.installed(EVERY_NOTE) as stage:
        prompts_beside_the_first_index(stage)
    with scenes.installed(EVERY_NOTE) as stage:
        times = interleaved({"prompt": prompting(warm_session(stage, 100_000, SESSIONS))}, 300)
        median = statistics.median(times["prompt"])
        report_on_floor("Prompt hook, 100,000 notes: median", median, times, 5)


def warm_session(stage: Stage, count: int, sessions: int) -> Client:
    scenes.furnish(stage, count)
    scenes.lend_vectors(stage)
    scenes.add_history(stage, sessions)
    client = stage.start(stage.root / "api")
    if reason := embedder.build(stage.home, RecallSettings()).reason:
        raise SystemExit(f"Recall is lexical: {reason}")
    for _ in range(5):
        client.prompt("warm up the model and the caches")
    return client


def prompting(client: Client, replies: list[str] | None = None) -> Step:
    prompts = notes.prompts()

    def step() -> float:
        took, reply = timed_hook(client, "UserPromptSubmit", prompt=next(prompts))
        if replies is not None:
            replies.append(reply)
        # What a sidecar does after answering must not be charged to the next step.
        time.sleep(0.02)
        return took

    return step


def warm_prompts(small: Client, large: Client, old: Client) -> None:
    replies: list[str] = []
    steps = {"small": prompting(small), "large": prompting(large, replies), "old": prompting(old)}
    times = interleaved(steps, 300)
    median = {name: statistics.median(values) for name, values in times.items()}
    report_on_floor("Prompt hook, 10,000 notes: median", median["large"], times, 3.5)
    report_on_floor("The same: 99th percentile", p99(times["large"]), times, 10)
    report("The same against 1,000 notes", median["large"] / median["small"], "×", 1.25)
    report("The same with ten times the journal", median["old"] / median["large"], "×", 1.25)
    report("Of those 300 prompts, given a note", sum("Recalled" in r for r in replies), "")


def tool_calls(client: Client) -> None:
    def call(event: str, tool: str) -> float:
        given = {
            k: str(client.checkout / v) if k == "file_path" else v
            for k, v in _TOOL_CALLS[tool].items()
        }
        result = {"tool_response": {"stdout": "0a1b2c3 Start"}} if event == "PostToolUse" else {}
        return timed_hook(client, event, tool_name=tool, tool_input=given, **result)[0]

    calls = [(event, tool) for event in ("PreToolUse", "PostToolUse") for tool in _TOOL_CALLS]
    steps = {f"{event} of {tool}": partial(call, event, tool) for event, tool in calls}
    times = interleaved(steps, 100)
    slowest = max(steps, key=lambda name: statistics.median(times[name]))
    what = f"Tool hooks with nothing to say; the slowest is {slowest}"
    report_on_floor(what, statistics.median(times[slowest]), times, 2)


def idling(stage: Stage) -> None:
    follower = stage.start(stage.root / "web")
    follower.prompt("why does the export fail at night?")
    follower.stop("All 12 tests pass.")
    time.sleep(3)
    sidecars = [psutil.Process(p.pid) for p in processes.running(stage.home, "sidecar")]
    before, began = [sum(p.cpu_times()[:2]) for p in sidecars], time.monotonic()
    time.sleep(60)
    for name, process, spent in zip(("watch holder", "another"), sidecars, before, strict=True):
        share = 100 * (sum(process.cpu_times()[:2]) - spent) / (time.monotonic() - began)
        report(f"Sidecar, {name}: memory", process.memory_info().rss / 1e6, "MB", 45)
        report(f"Sidecar, {name}: idle", share, "% of a core", 0.2)


def starts_and_status(stage: Stage) -> None:
    def start() -> float:
        client = Client(stage, stage.root / "docs")
        took = timed_hook(client, "SessionStart", source="startup")[0]
        client.kill()
        wait_for(lambda: len(processes.running(stage.home, "sidecar")) == others, "it to leave")
        return took

    others = len(processes.running(stage.home, "sidecar"))
    times = interleaved(
        {"start": start, "status": lambda: seconds(lambda: stage.mesh("status"))}, 15
    )
    report_on_floor("SessionStart with no sidecar", statistics.median(times["start"]), times, 40)
    report_on_floor("`mesh status`", statistics.median(times["status"]), times, 15)


def prompts_beside_a_run(client: Client) -> None:
    stage = client.stage
    stage.mesh("trust", cwd=client.checkout)
    client.write("test_it.py", _BUSY_TEST)
    client.write(client.memory / "handoff.md", "1 test passes: `python -m pytest -q`\n")
    wait_for(lambda: processes.running(stage.home, "verifier"), "the verifier")
    times = interleaved({"prompt": prompting(client)}, 100)
    report_on_floor(
        "Prompt hook during a verification", statistics.median(times["prompt"]), times, 8
    )


def prompts_beside_the_first_index(stage: Stage) -> None:
    scenes.furnish(stage, 10_000)
    client = stage.start(stage.root / "api")
    times = interleaved({"prompt": prompting(client)}, 100)
    what = "Prompt hook as the first index begins"
    report_on_floor(what, statistics.median(times["prompt"]), times, 8)
    wait_for(lambda: embedder.status(stage.home, RecallSettings()).indexed, "vectors", 300)
    times = interleaved({"prompt": prompting(client)}, 100)
    report_on_floor("The same while it embeds", statistics.median(times["prompt"]), times, 8)
