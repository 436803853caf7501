"""Read the event that started the workflow."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from mesh.agents.json_paths import dig, text_at
from scanner.errors import BadInput
from verify.proof.snapshots.branches import commit_of

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_FETCH_MORE = "Give actions/checkout `fetch-depth: 0`."


@dataclass(frozen=True, slots=True)
class PullRequest:
    base: str
    head: str
    label: str
    approver: str | None
    """Who has just added the label, and so has seen this very commit."""

    def base_in(self, checkout: Path) -> str:
        """Return the commit to compare with. By default, the checkout is a merge of the two."""
        own, first, second = (
            commit_of(checkout, os.environ, f"HEAD{up}") for up in ("", "^1", "^2")
        )
        base = first if second == self.head else commit_of(checkout, os.environ, self.base)
        if base is None or (first is None and own != self.head):
            raise BadInput(f"the checkout is shallow, and lacks the base. {_FETCH_MORE}")
        if self.head not in (own, second):
            raise BadInput(
                "the checkout isn't this pull request's. Check it out, with no other `ref`."
            )
        return base


def read_event(file: Path, label: str) -> PullRequest:
    event = json.loads(file.read_bytes())
    request = dig(event, "pull_request")
    if request is None:
        raise BadInput("this isn't a pull request. Start the workflow `on: pull_request`.")
    base, head = (text_at(request, side, "sha") for side in ("base", "head"))
    is_labelled = text_at(event, "action") == "labeled" and text_at(event, "label", "name") == label
    return PullRequest(base, head, label, _maintainer_in(event) if is_labelled else None)


def _maintainer_in(event: object) -> str | None:
    """Name who added the label, unless it was a bot or an outside author of the request."""
    sender, request = text_at(event, "sender", "login"), dig(event, "pull_request")
    is_outsiders_own = (
        sender == text_at(request, "user", "login")
        and text_at(request, "author_association") not in _MAINTAINERS
    )
    return None if is_outsiders_own or text_at(event, "sender", "type") != "User" else sender
