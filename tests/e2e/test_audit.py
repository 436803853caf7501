"""The plan audit, when the real client leaves plan mode."""

import re
from contextlib import suppress

from mesh.demo.stage import wait_for
from scanner.errors import MeshError
from tests.e2e.model import say, write_file
from tests.extensions.audit.test_audit import EXPORT, PLAN


def test_the_findings_reach_the_model_once_its_plan_is_approved(claude, stage):
    terminal = claude.terminal(stage.project("shop", {"shop/export.py": EXPORT}))
    terminal.model.replies += [{"tool": "EnterPlanMode"}, say("Ready to plan")]
    terminal.submit("plan the reports")
    wait_for(lambda: "Ready to plan" in terminal.screen, "plan mode")
    file = re.search(r"/\S+/plans/\S+\.md", terminal.model.heard)[0]

    terminal.model.replies += [write_file(file, PLAN), {"tool": "ExitPlanMode"}]
    terminal.submit("write it down")
    wait_for(lambda: "Would you like to proceed?" in terminal.screen, "the plan")
    wait_for(lambda: not list(stage.home.run.glob("audits/*.json")), "the audit")
    # The client ignores keys for a moment after its question appears, and shows no sign of it.
    for _ in range(20):
        terminal.submit("")
        with suppress(MeshError):
            if wait_for(lambda: "has approved" in terminal.model.heard, "the approval", 2):
                break

    terminal.wait_to_hear('exists: "Export orders as CSV"')
