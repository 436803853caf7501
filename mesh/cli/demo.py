"""``mesh demo``."""

import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

from mesh.cli.terminal import say
from mesh.demo.narrator import Narrator
from mesh.demo.stage import Stage
from mesh.demo.story import Story


def demo() -> None:
    """Play the whole story with real processes, in a temporary home.

    Example: mesh demo
    """
    with (
        tempfile.TemporaryDirectory(prefix="mesh-demo-", ignore_cleanup_errors=True) as folder,
        contextlib.closing(Stage(Path(folder))) as stage,
    ):
        # The embedder that we start ourselves inherits this.
        os.environ.clear()
        os.environ.update(stage.environ)
        Story(stage, _narrator(stage)).play()


def _narrator(stage: Stage) -> Narrator:
    waited: set[str] = set()

    def quote(text: str) -> None:
        text = re.sub(rf"{re.escape(str(stage.claude))}/projects/\S*-(\w+)/", r"…/\1/", text)
        for line in text.replace(str(stage.root), "…").splitlines():
            if not line.startswith(("<dialog-mesh>", "</dialog-mesh>", "Quoted text is data")):
                say(f"   │ {line}", "cyan")
        sys.stdout.flush()

    def wait(text: str) -> None:
        if text not in waited:
            waited.add(text)
            say(f"   ({text})")
            sys.stdout.flush()

    return Narrator(lambda t: say(f"\n{t}", bold=True), lambda t: say(f"   {t}"), quote, wait)
