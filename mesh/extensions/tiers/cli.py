"""``mesh tiers``."""

from collections import Counter
from typing import Annotated, Any

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say, table, warn
from mesh.dialogs.caller import identify
from mesh.extensions.tiers.credit import settle_outcomes
from mesh.extensions.tiers.ranking import Tiers
from mesh.extensions.tiers.standing import Standing
from mesh.extensions.tiers.start import Tier, start_of
from mesh.reports.as_json import problem_json
from mesh.search.scope import scope_of
from mesh.workspace import now
from recall.documents import is_recallable

_LISTED = 30


def tiers(
    everything: Annotated[bool, typer.Option("--all", help="Every project's notes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show each note's tier, with the use and impact behind it.

    Example: mesh tiers --all
    """
    workspace = open_workspace()
    settle_outcomes(workspace, workspace.state.contracts.values())
    scope = scope_of(workspace, identify(workspace).nearest_dialog(workspace), everything)
    notes = filter(is_recallable, workspace.catalog.changes(None).notes)
    starts = {note.file: start_of(note) for note in notes if scope.holds(note.file, note.folder)}
    ranking = Tiers(workspace.state, now())
    standings = sorted(
        ((file, ranking.standing(file, start)) for file, start in starts.items()),
        key=lambda pair: (-pair[1].boost, -pair[1].uses, pair[0]),
    )
    problems = [problem for start in starts.values() for problem in start.problems]
    if as_json:
        rows = [_json(*pair) for pair in standings]
        emit({"notes": rows, "problems": list(map(problem_json, problems))})
        return
    _print(standings)
    for problem in problems:
        warn(str(problem))


def _json(file: str, standing: Standing) -> dict[str, Any]:
    return {
        "file": file,
        "tier": str(standing.tier),
        "uses": standing.uses,
        "impact": round(standing.impact, 4),
        "boost": None if standing.forgotten else round(standing.boost, 4),
        "forgotten": standing.forgotten,
    }


def _print(standings: list[tuple[str, Standing]]) -> None:
    if not standings:
        say("No notes.")
        return
    counts = Counter("forgotten" if s.forgotten else str(s.tier) for _, s in standings)
    names = (*map(str, reversed(Tier)), "forgotten")
    say(", ".join(f"{counts[name]:,} {name}" for name in names) + "\n")
    rows = [
        (str(s.tier), str(s.uses), f"{s.impact:g}", _boost(s), file)
        for file, s in standings[:_LISTED]
    ]
    table([("TIER", "USES", "IMPACT", "BOOST", "NOTE"), *rows])
    if len(standings) > _LISTED:
        say(f"{len(standings) - _LISTED:,} more: `mesh tiers --json`")


def _boost(standing: Standing) -> str:
    return "forgotten" if standing.forgotten else f"{standing.boost:+.3f}"
