"""Prove the pull request that a workflow was started for. ``action.yml`` runs this."""

import os
import sys
from pathlib import Path

from mesh.dialogs.caller import identify
from mesh.github.event import PullRequest, read_event
from mesh.github.workflow import annotations, command
from mesh.reports.proofs import proof_markdown
from mesh.runtime.home import Home
from mesh.verifier.asker import asker_of
from mesh.verifier.prove_checkout import adopt_settings, prove_checkout
from mesh.workspace import Workspace
from scanner.errors import MeshError
from scanner.proofs import Outcome, ProofReport
from scanner.text.markdown_text import code, code_block
from verify.run.request import Consent


def main() -> int:
    try:
        request = read_event(Path(os.environ["GITHUB_EVENT_PATH"]), os.environ["MESH_LABEL"])
        report = _prove(request)
    except (MeshError, OSError) as error:
        print(command("error", str(error), title="Nothing was proved"))
        _summarise(f"### Proof: unverifiable\n\n{code_block(str(error))}")
        return 3
    is_approved = report.outcome is Outcome.HELD and request.approver is not None
    has_passed = is_approved or report.outcome in (Outcome.STRONG, Outcome.WEAK)
    level = "notice" if has_passed else "error"
    print(command(level, report.reason, title=f"Proof: {report.outcome}"))
    print(*annotations(report), sep="\n")
    _summarise(f"{proof_markdown(report)}\n\n{_on_the_hold(report, request)}")
    if has_passed:
        return 0
    return 1 if report.outcome is Outcome.REFUTED else 3


def _prove(request: PullRequest) -> ProofReport:
    workspace = Workspace(Home.locate())
    caller = identify(workspace)
    base = request.base_in(Path(caller.place.checkout))
    check, is_strict = adopt_settings(workspace, caller, base)
    return prove_checkout(
        workspace, caller.place, asker_of(caller, Consent.TO_COMMAND), base, check, is_strict
    ).report


def _on_the_hold(report: ProofReport, request: PullRequest) -> str:
    if report.outcome is not Outcome.HELD:
        return ""
    if request.approver:
        return f"{code(request.approver)} has approved this for {code(request.head[:7])}."
    return (
        f"If that is right, a maintainer can add the label {code(request.label)}, or remove it and "
        "add it again. That approves this commit only."
    )


def _summarise(markdown: str) -> None:
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as file:
        file.write(f"{markdown.strip()}\n")


if __name__ == "__main__":
    sys.exit(main())
