"""Store the story as a fixture, once for each release. Run it with ``python -m``."""

import base64
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from mesh import __version__
from mesh.agents.claude import installer
from mesh.demo.stage import Stage, write
from tests.conftest import CHECKOUT
from tests.release import story

STORED = Path(__file__).with_name("stored")
REPORTS = {
    "api": (
        *("contract list --all", "claims", "inbox", "drift list"),
        *("memory pending", "memory load dependency", "memory list"),
    ),
    "web": ("layers list", "gate", "join"),
}
_REBUILT = {".git", "bin", "cache", "history", "logs", "run", "snapshots"}
_PROPS = {"turns", "__pycache__", ".pytest_cache"}


def places(stage):
    """Return what stands in the fixture for the parts of a path that differ between machines."""
    return {"<root>": str(stage.root), "<slug>": re.sub(r"[^A-Za-z0-9]", "-", str(stage.root))}


def reports(stage, names=None):
    """Each is named `PROJECT: COMMAND`."""
    found = {}
    for name in names or [f"{project}: {one}" for project in REPORTS for one in REPORTS[project]]:
        project, _, report = name.partition(": ")
        found[name] = stage.mesh(*report.split(), "--json", cwd=stage.root / project).json
    return found


def fixture_of(stage):
    files, packed = {}, {}
    for path in sorted(stage.root.rglob("*")):
        name = path.relative_to(stage.root)
        if not path.is_file() or set(name.parts) & (_REBUILT | _PROPS):
            continue
        if path.is_relative_to(stage.home.sealed):
            packed[str(name)] = base64.b64encode(path.read_bytes()).decode()
        else:
            files[str(name)] = path.read_text(encoding="utf-8")
    stored = {"files": files, "base64": packed, "reports": reports(stage)}
    text = json.dumps(stored, indent=1, ensure_ascii=False)
    host = os.uname().nodename
    neutral = {path: name for name, path in places(stage).items()} | {
        sys.prefix: "/opt/venv",
        sys.base_prefix: "/opt/python",
        str(CHECKOUT): "/opt/dialog-mesh",
        f'\\"{host}\\"': '\\"laptop\\"',
        f"/{host}.jsonl": "/laptop.jsonl",
    }
    for own, standing_in in neutral.items():
        text = text.replace(own, standing_in)
    return text + "\n"


def main():
    path = STORED / f"{__version__}.json"
    if path.exists():
        sys.exit(f"{path} exists. What a release stored is never rewritten.")
    with tempfile.TemporaryDirectory() as root:
        stage = Stage(Path(root))
        stage.environ["TZ"] = "UTC"
        try:
            installer.install(stage.home)
            story.play(stage)
            story.play_a_job(stage)
        finally:
            stage.close()
        write(path, fixture_of(stage))


if __name__ == "__main__":
    main()
