"""Stand in for ``go test``, ``cargo test``, nextest and ``node --test``, which load no plugin.

Run as ``relay.py PROGRAM ARGUMENT...`` by a shim on the run's PATH.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Report = dict[str, Any]


def go(program: str, arguments: list[str], stem: Path, coverage: bool) -> int:
    profile = stem.with_suffix(".cover")
    added = ["-json", *([f"-coverprofile={profile}"] if coverage else [])]
    with _start([program, "test", *added, *arguments[1:]]) as process:
        report = read_go_events(process.stdout or ())
    if profile.exists():
        report["coverage"] = _go_coverage(profile.read_text(encoding="utf-8"))
    stem.with_suffix(".json").write_text(json.dumps(report), encoding="utf-8")
    return process.returncode


def read_go_events(lines: Iterable[str]) -> Report:
    said: dict[tuple[str, str], str] = {}
    outcomes: dict[tuple[str, str], str] = {}
    for line in lines:
        try:
            event = dict(json.loads(line))
        except (ValueError, TypeError):
            event = {"Output": line}
        test = (event.get("Package", ""), event.get("Test", ""))
        sys.stdout.write(output := event.get("Output", ""))
        if not output.lstrip().startswith(("=== ", "--- ")):
            said[test] = (said.get(test, "") + output)[-4000:]
        if test[1] and event["Action"] in ("pass", "fail", "skip") and outcomes.get(test) != "fail":
            outcomes[test] = event["Action"]
    return {
        "passed": sum(outcome == "pass" for outcome in outcomes.values()),
        "failures": [
            (t[1], said.get(t, "")) for t, outcome in outcomes.items() if outcome == "fail"
        ],
        "skips": [said.get(test, "") for test, outcome in outcomes.items() if outcome == "skip"],
    }


def _go_coverage(profile: str) -> float | None:
    blocks = re.findall(r"(?m)^(.+) (\d+) (\d+)$", profile)
    sizes = {block: int(size) for block, size, _ in blocks}
    covered = {block for block, _, hits in blocks if int(hits)}
    total = sum(sizes.values())
    return 100 * sum(sizes[block] for block in covered) / total if total else None


def cargo(program: str, arguments: list[str], stem: Path, coverage: bool) -> int:
    if arguments[0] == "nextest":
        return nextest(program, arguments, stem)
    with _start([program, *arguments]) as process:
        report = read_cargo_output(_echoed(process.stdout or ())) | {"printed": True}
    stem.with_suffix(".json").write_text(json.dumps(report), encoding="utf-8")
    return process.returncode


def nextest(program: str, arguments: list[str], stem: Path) -> int:
    config = stem.with_suffix(".toml")
    report = json.dumps(str(stem.with_suffix(".xml")), ensure_ascii=False)
    config.write_text(f"[profile.default.junit]\npath = {report}\n", encoding="utf-8")
    added = f"--tool-config-file=mesh:{config}"
    return subprocess.call([program, *arguments[:2], added, *arguments[2:]])


def read_cargo_output(lines: Iterable[str]) -> Report:
    """Stable Rust has no report, so take only a summary that adds up to what was announced."""
    results: list[list[int]] = []
    announced, in_failures = None, False
    failed_names = []
    for line in lines:
        if re.match(r" +(?:Running|Doc-tests) ", line):
            announced = None
        elif announced is None and (start := re.fullmatch(r"running (\d+) tests?\n", line)):
            announced = int(start[1])
        elif end := re.match(r"test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", line):
            counts = [int(count) for count in end.groups()]
            if sum(counts) == announced:
                results.append(counts)
                announced = None
        elif in_failures and line.startswith("    "):
            failed_names.append(line.strip())
        in_failures = line == "failures:\n" or (in_failures and line.startswith("    "))
    passed, failed, ignored = (sum(counts[column] for counts in results) for column in range(3))
    names = (failed_names + ["a test"] * failed)[:failed]
    return {"passed": passed, "failures": [(name, "") for name in names], "skips": [""] * ignored}


def node(program: str, arguments: list[str], stem: Path, coverage: bool) -> int:
    given = [word.partition("=")[0] for word in arguments]
    added = [
        f"--test-reporter={Path(__file__).with_name('node-test.cjs')}",
        f"--test-reporter-destination={stem.with_suffix('.json')}",
    ]
    if "--test-reporter" not in given:
        added.append("--test-reporter=spec")
    if "--test-reporter-destination" not in given:
        added.append("--test-reporter-destination=stdout")
    if coverage:
        added.append("--experimental-test-coverage")
    return subprocess.call([program, *added, *arguments])


def _start(argv: list[str]) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    )


def _echoed(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        sys.stdout.write(line)
        yield line


def main(program: str, *arguments: str) -> int:
    stem = Path(os.environ.pop("MESH_REPORTS"), os.urandom(6).hex())
    relay = {"go": go, "cargo": cargo, "node": node}[Path(program).name]
    status = relay(program, list(arguments), stem, "MESH_COVERAGE" in os.environ)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
