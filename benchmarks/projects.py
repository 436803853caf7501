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
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import scenes
from mesh.demo.stage import Stage, wait_for, write

Json = dict[str, Any]

_SENTENCES = {"lint": "Lint is clean", "types": "Type check passes", "build": "Build succeeds"}
_LONGEST_WAIT = 1800


def main() -> None:
    if not os.environ.get("MESH_TEST_PROJECTS"):
        sys.exit("bench: MESH_TEST_PROJECTS doesn't name a folder of projects.")
    folder = Path(os.environ["MESH_TEST_PROJECTS"])
    totals: Counter[tuple[str, str]] = Counter()
    print(
        "| Project | Command | Verdict | Unattended | Broken | Reason |\n|---|---|---|---|---|---|"
    )
    for claim in json.loads((folder / "claims.json").read_bytes()):
        project = folder / "projects" / claim["project"]
        with _mesh_for(claim, project, folder / "home") as stage:
            by_hand = _verify(stage, project, claim)
            with _broken(project, claim["break"]):
                broken = _verify(stage, project, claim, name="BROKEN")
        with _mesh_for(claim, project, folder / "home") as stage:
            unattended = _wait_for_verdict(stage, project, claim)
        verdicts = [row["verdict"] for row in (by_hand, unattended, broken)]
        totals.update(zip(("by hand", "unattended", "broken"), verdicts, strict=True))
        cells = [claim["project"], f"`{claim['command']}`", *verdicts, by_hand["reason"]]
        print(f"| {' | '.join(cells)} |", flush=True)
    for (way, verdict), count in sorted(totals.items()):
        print(f"{way}: {count} {verdict}")


@contextmanager
def _mesh_for(claim: Json, project: Path, home: Path) -> Iterator[Stage]:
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


def _verify(stage: Stage, project: Path, claim: Json, name: str = "HANDOFF") -> Json:
    note = write(stage.root / f"{name}.md", _sentence(claim))
    (row,) = stage.mesh("verify", str(note), "--json", cwd=project).json["claims"]
    return dict(row)


def _wait_for_verdict(stage: Stage, project: Path, claim: Json) -> Json:
    stage.mesh("trust", cwd=project)
    client = stage.start(project)
    client.write(client.memory / "handoff.md", _sentence(claim))

    def judged() -> Json | None:
        if not any(b'"check"' in file.read_bytes() for file in stage.home.journal.iterdir()):
            return None
        (row,) = client.mesh("claims", str(client.memory / "handoff.md"), "--json").json["claims"]
        return dict(row)

    return wait_for(judged, "the unattended run", _LONGEST_WAIT)


def _sentence(claim: Json) -> str:
    said = _SENTENCES.get(claim["kind"]) or f"{claim['passed'] or 'All'} tests pass"
    return f"{said}: `{claim['command']}`\n"
