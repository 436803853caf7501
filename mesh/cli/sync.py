"""``mesh sync``."""

import os
from typing import Annotated

import typer

from mesh.briefing.find_problems import visible_to
from mesh.cli.terminal import AsJson, emit, open_workspace, say, warn, working
from mesh.dialogs.caller import identify
from mesh.reports.as_json import problem_json
from mesh.sync.exchange import check_remote, exchange
from mesh.sync.outcome import Outcome
from mesh.sync.remote import Remote, current_remote, set_remote
from scanner.errors import BadInput
from scanner.text.secrets import mask


def sync(
    url: Annotated[
        str | None,
        typer.Option("--remote", metavar="URL", help='Set the Git remote; "" turns sync off.'),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Exchange mail and shared notes with your other machines. They travel over Git.

    Example: mesh sync --remote git@example.com:me/mesh.git
    """
    workspace = open_workspace()
    if url is not None:
        identify(workspace).require_person("set the remote")
        url = os.path.abspath(url) if os.path.exists(url := url.strip()) else url
        if url:
            check_remote(workspace, url)
        set_remote(workspace, url or None)
    remote, outcome = current_remote(workspace), Outcome()
    if remote:
        with working("Syncing"):
            outcome = exchange(workspace, remote, thorough=True)
    elif url is None:
        raise BadInput("sync is off. `mesh sync --remote URL` turns it on.")
    outcome.held = visible_to(identify(workspace).viewer(workspace), workspace, outcome.held)
    _report(remote, outcome, as_json)


def _report(remote: Remote | None, outcome: Outcome, as_json: bool) -> None:
    others = sorted(host for host in outcome.tips if remote and host != remote.host)
    if as_json:
        emit(
            {
                "remote": remote and mask(remote.url),
                "host": remote and remote.host,
                "other_hosts": others,
                "received": outcome.received,
                "pushed": outcome.pushed,
                "held": [problem_json(problem) for problem in outcome.held],
                "problems": [problem_json(problem) for problem in outcome.problems],
            }
        )
    elif remote:
        say(f"This host is {remote.host}. Others: {', '.join(others) or 'none yet'}.")
        pushed = "pushed ours" if outcome.pushed else "nothing to push"
        records = "record" if outcome.received == 1 else "records"
        say(f"Took in {outcome.received} new {records}; {pushed}.")
        for problem in outcome.held + outcome.problems:
            warn(str(problem))
    else:
        say("Sync is off. What other hosts have sent stays.")
