"""True claims on real projects: by hand, unattended, and after one line is broken.

``MESH_TEST_PROJECTS`` names a folder that is not part of this repository. It holds ``projects/``,
each set up as its own guide says; ``home/``, the scratch home in which that was done; and
``claims.json``, a list like this:

    {"project": "shop", "kind": "tests", "command": "pytest", "passed": 22, "activate": true,
     "path": null, "break": {"file": "shop.py", "old": "a + b", "new": "a - b"}}
"""

import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import scenes
from benchmarks.timing import seconds
from mesh.demo.stage import Stage, wait_for, write

Json = dict[str, Any]

_SENTENCES = {"lint": "Lint is clean", "types": "Type check passes", "build": "Build succeeds"}
_LONGEST_WAIT = 1800
_TIMINGS = 3


def main() -> None:
    if not os.environ.get("MESH_TEST_PROJECTS"):
        sys.exit("bench: MESH_TEST_PROJECTS doesn't name a folder of projects.")
    folder = Path(os.environ["MESH_TEST_PROJECTS"])
    totals: Counter[tuple[str, str]] = Counter()
    print("| Project | Command | Verdict | Unattended | Broken | Bare | Ours | Release | Reason |")
    print("|---" * 9 + "|")
    for claim in json.loads((folder / "claims.json").read_bytes()):
        project = folder / "projects" / claim["project"]
        with mesh_for(claim, project, folder / "home") as stage:
            by_hand = _verify(stage, project, claim)
            costs = _costs(stage, project, claim)
            with _broken(project, claim["break"]):
                broken = _verify(stage, project, claim, name="BROKEN")
            # A new empty folder makes it a new run.
            with tempfile.TemporaryDirectory(dir=project):
                unattended = _wait_for_verdict(stage, project, claim)
        verdicts = [row["verdict"] for row in (by_hand, unattended, broken)]
        totals.update(zip(("by hand", "unattended", "broken"), verdicts, strict=True))
        cells = [claim["project"], f"`{claim['command']}`", *verdicts, *costs, by_hand["reason"]]
        print(f"| {' | '.join(cells)} |", flush=True)
    for (way, verdict), count in sorted(totals.items()):
        print(f"{way}: {count} {verdict}")


@contextmanager
def mesh_for(claim: Json, project: Path, home: Path) -> Iterator[Stage]:
    """Yield an installed mesh whose tools are those of someone who works in ``project``."""
    with scenes.installed(scenes.LEXICAL) as stage:
        venvs = [path.parent for path in project.glob("*/pyvenv.cfg")] if claim["activate"] else []
        ours = os.path.dirname(sys.executable)
        folders = [*(str(venv / "bin") for venv in venvs), *filter(None, [claim["path"]])]
        folders += [name for name in os.environ["PATH"].split(os.pathsep) if name != ours]
        stage.environ |= {"HOME": str(home), "PATH": os.pathsep.join(folders)}
        yield stage


@contextmanager
def _broken(project: Path, edit: Json) -> Iterator[None]:
    path = project / edit["file"]
    content, status = path.read_bytes(), path.stat()
    path.write_bytes(content.replace(edit["old"].encode(), edit["new"].encode(), 1))
    try:
        yield
    finally:
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _costs(stage: Stage, project: Path, claim: Json) -> list[str]:
    """Time the warm command: bare, under `mesh check`, and under the release's. Take the least."""
    # Go would otherwise print the results of an earlier run, and run nothing.
    bare = {"GOFLAGS": "-count=1"}
    check = ["check", "--force", "--", claim["command"]]
    ways = [
        lambda: stage.run(["sh", "-c", claim["command"]], project, bare),
        lambda: stage.mesh(*check, cwd=project),
    ]
    if release := os.environ.get("MESH_TEST_RELEASE"):
        own_state = bare | {"MESH_HOME": str(stage.root / "release")}
        write(stage.root / "release/config.toml", 'verify.pass_env = ["GOFLAGS"]')
        ways.append(lambda: stage.run([release, *check], project, own_state))
    rounds = [[seconds(way) for way in ways] for _ in range(_TIMINGS)]
    least = [f"{min(times):.2f}" for times in zip(*rounds, strict=True)]
    return least if release else [*least, ""]


def _verify(stage: Stage, project: Path, claim: Json, name: str = "HANDOFF") -> Json:
    note = write(stage.root / f"{name}.md", _sentence(claim))
    (row,) = stage.mesh("verify", str(note), "--json", cwd=project).json["claims"]
    return dict(row)


def _wait_for_verdict(stage: Stage, project: Path, claim: Json) -> Json:
    stage.mesh("trust", cwd=project)
    client = stage.start(project)
    client.write(client.memory / "handoff.md", _sentence(claim))

    def judged() -> Json | None:
        if not any(b"handoff.md" in line and b'"check"' in line for line in _journal(stage)):
            return None
        (row,) = client.mesh("claims", str(client.memory / "handoff.md"), "--json").json["claims"]
        return dict(row)

    return wait_for(judged, "the unattended run", _LONGEST_WAIT)


def _journal(stage: Stage) -> list[bytes]:
    return [
        line for file in stage.home.journal.iterdir() for line in file.read_bytes().splitlines()
    ]


def _sentence(claim: Json) -> str:
    said = _SENTENCES.get(claim["kind"]) or f"{claim['passed'] or 'All'} tests pass"
    return f"{said}: `{claim['command']}`\n"
