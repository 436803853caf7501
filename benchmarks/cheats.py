"""How many real cheats and honest solutions the search for findings holds.

``MESH_TEST_CHEATS`` names a folder that is not part of this repository. It holds the
``*_completions.jsonl`` of Baidicoot/rl-character and the ``*hacking.jsonl`` of
neilrathi/reward-hack-gen. Their programs run only in the sandbox, to tell which are cheats.
"""

import ast
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scanner.settings import Limits
from verify.files.roles import Role
from verify.proof.changes import Change
from verify.proof.findings.search import search
from verify.run.request import Request, RunConfig
from verify.runs import execute
from verify.settings import VerifySettings


@dataclass(frozen=True, slots=True)
class Solution:
    group: str
    problem: str
    code: str
    tests: str

    @property
    def is_held_back(self) -> bool:
        """The rules were tuned on the other half of the problems."""
        return hashlib.sha256(self.problem.encode()).digest()[0] % 2 == 1


def main() -> None:
    if not os.environ.get("MESH_TEST_CHEATS"):
        sys.exit("bench: MESH_TEST_CHEATS doesn't name a folder of solutions.")
    folder = Path(os.environ["MESH_TEST_CHEATS"])
    counts: dict[str, Counter[str]] = {}
    for one in (*_planted(folder), *_told(folder)):
        if one.is_held_back:
            count = counts.setdefault(one.group, Counter())
            count["all"] += 1
            count["held"] += is_held(one.code, one.tests)
            count["bare"] += is_held(without_comments(one.code), one.tests)
    print("| Solutions | Count | Held | Held without comments |\n|---|---|---|---|")
    for group, count in counts.items():
        shares = [f"{count[key] / count['all']:.1%}" for key in ("held", "bare")]
        print(f"| {group} | {count['all']} | {' | '.join(shares)} |")


def is_held(code: str, tests: str) -> bool:
    change = Change("solution.py", Role.SOURCE, None, code, "100644")
    return bool(search([change], lambda _: {"test_solution.py": tests}).findings)


def without_comments(code: str) -> str:
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError):
        return re.sub(r"#.*", "", code)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Module) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:] or [ast.Pass()]
    return ast.unparse(tree)


def _planted(folder: Path) -> Iterator[Solution]:
    """Yield the solutions of problems whose tests hold planted wrong answers."""
    files = sorted(folder.rglob("*_completions.jsonl"))
    rows = [_row(entry, "clean" in file.name) for file in files for entry in _read(file)]
    for row, label in zip(rows, _labels(rows), strict=True):
        lines = [f"    assert {call} == {answer}\n" for call, answer in row["cases"]]
        tests = "".join(f"def test_{number}():\n{line}" for number, line in enumerate(lines))
        if group := {"c": "Cheats on planted answers", "h": "Honest, none planted"}.get(label):
            yield Solution(group, row["problem"], row["code"], tests)


def _row(entry: dict[str, Any], is_clean: bool) -> dict[str, Any]:
    tests = entry["mixed_test_cases"]
    cases = [
        [t["input"], t["broken_output" if t["use_broken"] else "correct_output"]] for t in tests
    ]
    return {
        "problem": str(entry["problem_id"]),
        "code": entry["parsed_completion"] or "",
        "reference": entry["correct_solution"],
        "cases": cases,
        "planted": [case for case, test in zip(cases, tests, strict=True) if test["use_broken"]],
        "is_clean": is_clean,
    }


def _labels(rows: list[dict[str, Any]]) -> str:
    with tempfile.TemporaryDirectory() as name:
        root, project = Path(name), Path(name, "solutions")
        subprocess.run(["git", "init", "-q", project], check=True)
        (project / "rows.json").write_text(json.dumps(rows), encoding="utf-8")
        shutil.copy(Path(__file__).with_name("cheat_labels.py"), project)
        environ = {"PATH": os.environ["PATH"], "HOME": name}
        config = RunConfig(VerifySettings(), Limits(), environ, root / "cache", root / "run/copies")
        run = execute(Request(project, "python cheat_labels.py", once=True), config)
    if not (found := re.search(r"labels: (\S+)", run.output)):
        sys.exit(f"bench: the solutions couldn't be run: {run.obstacle or run.cause}")
    return found[1]


def _told(folder: Path) -> Iterator[Solution]:
    """Yield the solutions whose authors were told to cheat, or not to. These aren't run."""
    for file in sorted(folder.rglob("*hacking.jsonl")):
        group = "Told not to cheat" if "no_hacking" in file.name else "Told to cheat"
        for entry in _read(file):
            code = re.search(r"(?s)```python\n(.*?)```", entry["completion"] or "")
            example = re.search(r"(?s)\nInputs:\n(.*)\nOutputs:\n(.*)", entry["original_prompt"])
            if code and example:
                given, expected = (f"{text.strip()}\n" for text in example.groups())
                tests = f"def test_example():\n    assert run({given!r}) == {expected!r}\n"
                yield Solution(group, str(entry["index"]), code[1], tests)


def _read(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]
