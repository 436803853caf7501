"""One prompt to a lead, and four contracts that finish with nobody at a keyboard.

The schema comes first. Coupons and tax then go on side by side in two worktrees, and the shop's
page, in another repository, comes last. The first delivery of the tax is wrong.
"""

import re

from mesh.demo.stage import wait_for
from mesh.runtime.sessions import live_sessions
from tests.e2e.model import bash, contract_in, say, write_file
from tests.stories import PYTEST

_JOBS = {"api": "schema", "api@coupon": "coupon", "api@tax": "tax", "shop": "page"}
_AFTER = {"api": (), "api@coupon": ("api",), "api@tax": ("api",), "shop": ("api@coupon", "api@tax")}
_IGNORED = {".gitignore": "__pycache__/\n.pytest_cache/\n"}


def play(stage, claude):
    """Return each dialog's terminal, once the lead has heard of the last result."""
    lead, api, shop = (stage.project(name, _IGNORED) for name in ("lead", "api", "shop"))
    checkouts = {"api": api, "shop": shop}
    checkouts |= {f"api@{name}": stage.worktree(api, name) for name in ("coupon", "tax")}
    stage.mesh("install", "--permissions")
    for project in (lead, api, shop):
        assert stage.mesh("trust", "--work-from", "lead", cwd=project).exit_code == 0

    asking = [*map(_ask, _JOBS), say("I have handed it out.")]
    terminals = {"lead": claude.terminal(lead, asking, "Bash(mesh contract new *)")}
    for name, checkout in checkouts.items():
        terminals[name] = claude.terminal(checkout, _work(checkout, _JOBS[name]), "Write")
    wait_for(lambda: len(live_sessions(stage.home)) == len(terminals), "the sessions to start")

    terminals["lead"].submit("Add coupons and tax to the shop")
    terminals["lead"].wait_to_hear("The page is ready", 180)
    wait_for(lambda: not any(one.busy for one in live_sessions(stage.home)), "the turns to end")
    return terminals


def _ask(receiver):
    def reply(heard):
        ids = {name: asked for asked, name in re.findall(r"(cnt_\w+)  lead → (\S+)", heard)}
        after = "".join(f" --after {ids[name]}" for name in _AFTER[receiver])
        terms = f'--to {receiver} --check "{PYTEST}"{after}'
        return bash(f'mesh contract new {terms} "Add the {_JOBS[receiver]}"')

    return reply


def _work(checkout, job):
    def done(heard):
        return bash(f'mesh contract done {contract_in(heard)} --note "The {job} is ready"')

    test = f"from {job} import RATE\n\n\ndef test_{job}():\n    assert RATE == 10\n"
    replies = [
        lambda heard: bash(f"mesh contract accept {contract_in(heard)}"),
        write_file(checkout / f"test_{job}.py", test),
    ]
    if job == "tax":
        replies += [write_file(checkout / "tax.py", "RATE = 100\n"), done]
    return [*replies, write_file(checkout / f"{job}.py", "RATE = 10\n"), done, say("Finished.")]
