"""Stand in for ``go test``, ``cargo test``, nextest and ``node --test``, which load no plugin.

Run as ``relay.py PROGRAM ARGUMENT...`` by a shim on the run's PATH.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Report = dict[str, Any]

_GO_STATUSES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_CARGO_STATUSES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


def go(program: str, arguments: list[str], stem: Path, coverage: bool) -> int:
    profile = stem.with_suffix(".cover")
    added = ["-json", *([f"-coverprofile={profile}"] if coverage else [])]
    # Go wants -C before every other flag.
    first = 1 + (2 if arguments[1:2] == ["-C"] else "".join(arguments[1:2]).startswith("-C="))
    rest = _narrowed_for_go(arguments[first:], _experiment(stem)["tests"])
    with _start([program, *arguments[:first], *added, *rest], errors=None) as process:
        report = read_go_events(process.stdout or (), as_json="-json" in arguments)
    if profile.exists():
        report["coverage"] = _go_coverage(profile.read_text(encoding="utf-8"))
    stem.with_suffix(".json").write_text(json.dumps(report), encoding="utf-8")
    return process.returncode


def _narrowed_for_go(arguments: list[str], wanted: list[str]) -> list[str]:
    parts = [name.partition("::") for name in wanted]
    functions = {test.partition("/")[0] for _, _, test in parts}
    if not parts or "-args" in arguments or not all(map(str.isidentifier, functions)):
        return arguments
    narrowed = []
    for word in arguments:
        narrowed += sorted({package for package, _, _ in parts}) if word == "./..." else [word]
    return [*narrowed, f"-run=^({'|'.join(sorted(functions))})$"]


def read_go_events(lines: Iterable[str], as_json: bool = False) -> Report:
    said: dict[str, str] = {}
    statuses: dict[str, str] = {}
    for line in lines:
        try:
            event = dict(json.loads(line))
        except (ValueError, TypeError):
            event = {"Output": line}
        package = event.get("Package") or event.get("ImportPath", "").partition(" ")[0]
        name = f"{package}::{event['Test']}" if "Test" in event else package
        output = event.get("Output", "")
        sys.stdout.write(line if as_json else output)
        if not output.lstrip().startswith(("=== ", "--- ", "# ", "FAIL")):
            said[name] = (said.get(name, "") + output)[-4000:]
        status = _GO_STATUSES.get(event.get("Action", ""))
        # A package counts only if it failed by itself, as when it doesn't compile.
        is_case = "Test" in event or (status == "failed" and not _has_failure(statuses, package))
        if status and is_case and statuses.get(name) != "failed":
            statuses[name] = status
    cases = [(name, s, "" if s == "passed" else said.get(name, "")) for name, s in statuses.items()]
    return {"cases": cases}


def _has_failure(statuses: dict[str, str], package: str) -> bool:
    own = (status for name, status in statuses.items() if name.startswith(f"{package}::"))
    return "failed" in own


def _go_coverage(profile: str) -> float | None:
    blocks = re.findall(r"(?m)^(.+) (\d+) (\d+)$", profile)
    sizes = {block: int(size) for block, size, _ in blocks}
    covered = {block for block, _, hits in blocks if int(hits)}
    total = sum(sizes.values())
    return 100 * sum(sizes[block] for block in covered) / total if total else None


def cargo(program: str, arguments: list[str], stem: Path, coverage: bool) -> int:
    if arguments[0] == "nextest":
        return nextest(program, arguments, stem)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    own, for_tests = arguments[:end], arguments[end + 1 :]
    if "--no-fail-fast" not in own:
        own.append("--no-fail-fast")
    for_tests += [name.partition("::")[2].partition(" ")[0] for name in _experiment(stem)["tests"]]
    with _start([program, *own, *(["--", *for_tests] if for_tests else [])]) as process:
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
    """Make a report from what ``cargo test`` printed.

    Stable Rust has no report, so take only a summary that adds up to what was announced.
    """
    report: Report = {"cases": []}
    target, announced = "", None
    named: list[tuple[str, str | None, str]] = []
    for line in lines:
        if start := re.match(r" +(?:Running .*?([\w-]+)-[0-9a-f]{16}\)?$|Doc-tests (\S+))", line):
            target, announced = start[1] or start[2], None
        elif announced is None and (start := re.fullmatch(r"running (\d+) tests?\n", line)):
            announced, named = int(start[1]), []
        elif test := re.match(r"test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (\w+)", line):
            named.append((f"{target}::{test[1]}", _CARGO_STATUSES.get(test[2]), ""))
        elif broken := re.match(r"error: could not compile `(\S+)`", line):
            report["cases"].append((broken[1], "failed", ""))
        elif end := re.match(r"test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", line):
            counts = dict(zip(_CARGO_STATUSES.values(), map(int, end.groups()), strict=True))
            if sum(counts.values()) == announced:
                _add_cargo_cases(report, named, counts)
                announced = None
    return report


def _add_cargo_cases(report: Report, named: list[Any], counts: dict[str, int]) -> None:
    """Add one target's tests to ``report``, by name if the names add up to ``counts``.

    With ``--quiet`` or ``--nocapture``, the lines that name tests are missing or torn.
    """
    statuses = [status for status, count in counts.items() for _ in range(count)]
    if Counter(status for _, status, _ in named) == Counter(statuses):
        report["cases"] += named
    else:
        report["cases"] += [("a test", status, "") for status in statuses]
        report["nameless"] = True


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
    return subprocess.call([program, *added, *_narrowed_for_node(arguments, stem)])


def _narrowed_for_node(arguments: list[str], stem: Path) -> list[str]:
    files = [name for name in _experiment(stem)["files"] if Path(name).is_relative_to(Path.cwd())]
    if not files:
        return arguments
    # The files come last. The first of them may be a flag's value, so it stays.
    last_flag = max(index for index, word in enumerate(arguments) if word.startswith("-"))
    has_no_value = arguments[last_flag] == "--test" or "=" in arguments[last_flag]
    return [*arguments[: last_flag + (1 if has_no_value else 2)], *files]


def _experiment(stem: Path) -> dict[str, list[str]]:
    orders = stem.with_name("experiment")
    return dict(json.loads(orders.read_bytes())) if orders.exists() else {"tests": [], "files": []}


def _start(argv: list[str], errors: int | None = subprocess.STDOUT) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        argv, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8", errors="replace"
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
