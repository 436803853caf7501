"""``mesh status``."""

from dataclasses import asdict
from datetime import timedelta
from typing import Annotated, Any

import typer

from mesh.cli.rows import contract_row
from mesh.cli.terminal import AsJson, emit, open_workspace, say, table
from mesh.dialogs.caller import identify
from mesh.embedder import client
from mesh.embedder.extra import why_no_model
from mesh.reports.as_json import contract_json
from mesh.reports.overview import Overview, Presence, survey
from mesh.workspace import Workspace, now

_MOST_ROWS = 20


def status(
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if anything is overdue or refuted.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what needs you, then dialogs and open contracts.

    Example: mesh status --check
    """
    workspace = open_workspace()
    overview = survey(workspace, now(), identify(workspace).viewer(workspace))
    recall = client.status(workspace.home, workspace.settings.recall)
    if as_json:
        emit(
            _json(workspace, overview) | {"recall": {"mode": recall.mode, "reason": recall.reason}}
        )
    else:
        _print(workspace, overview)
        if recall.reason and not why_no_model(workspace.settings.recall):
            say(f"Recall: {recall.mode} ({recall.reason})")
    raise typer.Exit(int(check and overview.has_findings))


def _print(workspace: Workspace, overview: Overview) -> None:
    if overview.paused:
        say("Paused: sessions hear nothing until `mesh resume`.\n", "yellow")
    needs = [[need.kind, need.id, need.text] for need in overview.needs]
    _section("Needs you", needs, "Nothing.", "mesh status --json")
    for need in overview.needs[:_MOST_ROWS]:
        if need.diff:
            say(f"Tests and settings of {need.id}", bold=True)
            say("".join(f"  {line}\n" for line in need.diff))
    dialogs = [
        [p.dialog.name, p.state, _remarks(p), p.dialog.host or p.dialog.checkout]
        for p in overview.dialogs
        if not _is_dead(p, overview)
    ]
    _section(
        "Dialogs", dialogs, "None yet. Start a session, or run `mesh join`.", "mesh status --json"
    )
    edges = overview.graph.edges
    _section(
        "Open contracts",
        [contract_row(workspace, e.contract) for e in edges],
        "None.",
        "mesh graph",
    )
    if overview.unlanded:
        rows = [contract_row(workspace, contract) for contract in overview.unlanded]
        _section("Done, but not in main", rows, "", "mesh contract list --all")
    if overview.conflicts:
        _section("Conflicts", [[one.text] for one in overview.conflicts], "", "mesh conflicts")


def _is_dead(presence: Presence, overview: Overview) -> bool:
    """Say whether it is a worktree that was removed, and for which nothing waits."""
    dialog = presence.dialog
    is_awaited = any(dialog in edge.contract.owed_by for edge in overview.graph.edges)
    is_removed = presence.is_gone and not (dialog.is_main or dialog.host)
    return is_removed and not (presence.sessions or is_awaited)


def _section(title: str, rows: list[list[str]], empty: str, command: str) -> None:
    say(title, bold=True)
    table(rows[:_MOST_ROWS] or [[empty]], "  ")
    say(f"  {len(rows) - _MOST_ROWS} more: `{command}`\n" if len(rows) > _MOST_ROWS else "")


def _remarks(presence: Presence) -> str:
    remarks = (
        presence.waiting and f"waiting ({presence.waiting.replace('_', ' ')})",
        presence.agent,
        presence.worker and f"worker {presence.worker}",
        presence.is_unwakeable
        and not presence.worker
        and "can't be woken: mail waits for its next turn",
        presence.branch and f"on {presence.branch}",
        presence.sessions > 1 and f"{presence.sessions} sessions",
        presence.dialog.group and f"group {presence.dialog.group}",
        "trusted" if presence.trusted else "untrusted",
        presence.is_gone and "checkout gone",
    )
    return ", ".join(remark for remark in remarks if remark)


def _json(workspace: Workspace, overview: Overview) -> dict[str, Any]:
    moment = now()
    return {
        "needs": [asdict(need) for need in overview.needs],
        "dialogs": [
            {
                "name": presence.dialog.name,
                "state": presence.state,
                "sessions": presence.sessions,
                "checkout": None if presence.dialog.host else presence.dialog.checkout,
                "host": presence.dialog.host,
                "group": presence.dialog.group,
                "trusted": presence.trusted,
                "agent": presence.agent,
                "branch": presence.branch,
                "waiting": presence.waiting,
                "worker": presence.worker,
            }
            for presence in overview.dialogs
        ],
        "contracts": [contract_json(workspace, e.contract, moment) for e in overview.graph.edges],
        "unlanded": [contract_json(workspace, contract, moment) for contract in overview.unlanded],
        "median_seconds_to_first_sight": _seconds(overview.to_first_sight),
        "median_seconds_to_close": _seconds(overview.to_close),
        "paused": overview.paused,
    }


def _seconds(span: timedelta | None) -> float | None:
    return None if span is None else round(span.total_seconds(), 3)
