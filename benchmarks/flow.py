"""What a job of four contracts costs in model turns and text, with five real clients."""

import os
import re

from benchmarks import scenes
from benchmarks.timing import heading, report

_CONTRACTS = 4


def main() -> None:
    from tests.e2e import diamond
    from tests.e2e.claude import Claude

    binary = os.environ.get("MESH_TEST_CLAUDE")
    if not binary:
        print("Skipped: MESH_TEST_CLAUDE doesn't name a copy of the Claude Code client.")
        return
    with scenes.installed(scenes.LEXICAL) as stage:
        claude = Claude(binary, stage)
        try:
            models = [terminal.model for terminal in diamond.play(stage, claude).values()]
        finally:
            claude.close()
    heard = "\n".join(model.heard for model in models)
    briefings = re.findall(r"(?s)<dialog-mesh>.*?</dialog-mesh>", heard)
    starts = [text for text in briefings if "This session is the dialog" in text]
    characters = sum(map(len, briefings)) - sum(map(len, starts))
    heading()
    report("Wakes for each contract", heard.count("Mail for ") / _CONTRACTS, "", 2)
    report("Send-backs for each contract", heard.count("Stop hook feedback") / _CONTRACTS, "")
    report("Characters injected for each contract", characters / _CONTRACTS, "")
    report("Characters at each session's start", sum(map(len, starts)) / len(starts), "")
    report("Model requests in all", sum(len(model.requests) for model in models), "")
