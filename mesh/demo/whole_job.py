"""The demo's third step: a worker takes a contract to main with nobody there."""

import os
import shlex

from mesh.demo import props
from mesh.demo.narrator import Narrator, expect
from mesh.demo.stage import Stage, wait_for, write

_CLIENT = """#!/bin/sh
cp {work}/* .
mesh contract done "$(echo "$2" | grep -o 'cnt_[0-9a-f]*' | head -1)"
"""


def stand_in_for_the_client(stage: Stage) -> None:
    """Put a script first on the PATH of all that the demo starts, so that no real client runs."""
    work, tools = stage.root / "script" / "work", stage.root / "script" / "bin"
    write(work / "refunds.py", props.REFUNDS)
    write(work / "test_refunds.py", props.refund_test())
    write(tools / "claude", _CLIENT.format(work=shlex.quote(str(work)))).chmod(0o755)
    stage.environ["PATH"] = f"{tools}{os.pathsep}{stage.environ['PATH']}"


def walk_away(stage: Stage, tell: Narrator) -> None:
    tell.scene("Step 3. Give one prompt, and walk away")
    till = stage.project("till", props.service())
    grant = ("trust", "--workers", "1", "--land", "--work-from", "till")
    tell.show(f"mesh {' '.join(grant)}", stage.mesh(*grant, cwd=till))
    lead = stage.start(till)
    terms = ("--to", "till@refunds", "--check", props.test_command(), "Refunds are never negative")
    contract = lead.mesh("contract", "new", *terms, "--json").json["contract"]["id"]
    tell.line("The lead asks till@refunds, which doesn't exist yet. A script plays its worker.")
    wait_for((till / "refunds.py").exists, "the work to land", 180)
    wait_for(lambda: not (stage.root / "till-refunds").exists(), "its worktree to be removed")
    tell.line("Its worktree is made, its work is proved and landed, and the worktree is removed.")
    report = stage.mesh("report", contract, cwd=till)
    expect("landed" in report.stdout, "the report doesn't show the work as landed")
    tell.show(f"mesh report {contract}", report)
