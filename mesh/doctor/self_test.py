"""The self-test: the demo's story, in which every step checks what it shows."""

import subprocess
from collections.abc import Callable
from itertools import chain, pairwise

from mesh.runtime import processes
from mesh.runtime.diagnostics import Finding


def play_story(progress: Callable[[str], None]) -> Finding:
    """Run the demo, and report how far it got.

    The demo takes over its process's environment, so it gets a process of its own.
    """
    scene, cause = "the start", "it was ended"
    with subprocess.Popen(
        processes.command("mesh", "demo"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as demo:
        for before, line in pairwise(chain([""], demo.stdout or ())):
            if line.startswith("mesh: "):
                cause = line.removeprefix("mesh: ").strip()
            elif before == "\n":  # The demo leaves an empty line above each heading.
                progress(scene := line.strip())
    if demo.returncode:
        fix = "Fix the findings above. `mesh demo` shows every step up to the failure."
        return Finding("story", "problem", f'it stopped at "{scene}": {cause}', fix)
    return Finding("story", "ok", "contracts, verification and recall work on this machine")
