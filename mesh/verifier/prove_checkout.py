"""Prove a checkout as it stands, with no contract."""

import os
import shlex
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import distrust
from mesh.verifier.committed_settings import settings_at
from mesh.verifier.labs import open_lab
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.git import git, is_repository
from scanner.proofs import Outcome, ProofReport
from scanner.text.secrets import mask
from verify.commands.grammar import check_claim
from verify.proof.engine import Proof, Question, prove
from verify.proof.snapshots.base import fork_point
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.take import take_snapshot
from verify.run.copy.venv import site_packages
from verify.run.request import Consent


def adopt_settings(workspace: Workspace, caller: Caller, base: str) -> tuple[str, bool]:
    """Go by the settings of the commit ``base``. Return its check, and whether it is strict."""
    caller.require_person("have a commit's settings count without `mesh trust`")
    checkout = Path(caller.place.checkout)
    commit = commit_of(checkout, os.environ, base)
    if commit is None:
        raise BadInput(
            f"there is no commit {base}. In a shallow clone, run `git fetch --unshallow`."
        )
    with open_shadow(workspace, caller.place.checkout) as shadow:
        committed = settings_at(shadow, commit, caller.place)
    workspace.adopted[caller.place.project] = committed.values
    check = committed.named_check or committed.usual_check
    if check is None:
        raise BadInput(
            f"found no test command in {base}. Set verify.commands.tests in its .mesh.toml."
        )
    return check, workspace.settings_of(caller.place.project).contracts.strict


def prove_checkout(
    workspace: Workspace,
    place: Place,
    asker: Asker,
    base: str | None = None,
    check: str | None = None,
    strict: bool = False,
    cwd: str | None = None,
) -> Proof:
    """Judge the checkout against where it left ``base``. A given ``check`` runs in ``cwd``."""
    checkout = Path(place.checkout)
    if not is_repository(checkout):
        raise BadInput(f"{checkout} is no Git repository, so there is nothing to compare it with.")
    command = check or usual_check(workspace, place)
    if command is None:
        raise BadInput("found no test command here. Name yours with --check.")
    fork = fork_point(checkout, os.environ, base)
    _refuse_a_new_venv(checkout, fork)
    with open_shadow(workspace, place.checkout) as shadow:
        today = take_snapshot(shadow, checkout, workspace.not_in_tree(place.checkout))
        head = today.commit if today.dirty or not today.head else today.head
        obstacle = distrust(workspace, place.project) if asker.consent is Consent.NONE else None
        if shadow.tree_of(fork) == today.tree:
            obstacle = f"nothing has changed since {fork[:7]}. Name an earlier commit with --base"
        if obstacle:
            return Proof(ProofReport(Outcome.UNVERIFIABLE, obstacle, fork, head))
        claim = check_claim(mask(command), cwd=cwd if check else None)
        return prove(open_lab(workspace, shadow, claim, place, asker), Question(fork, head, strict))


def _refuse_a_new_venv(checkout: Path, fork: str) -> None:
    """Stop where ``git add -A`` took the environment along: we would judge all its packages."""
    options = ("--cached", "--name-only", "-z", "--no-renames", "--diff-filter=A")
    added = git(checkout, os.environ, "diff", *options, fork, "--", ":(glob)*/pyvenv.cfg")
    for name in added.split("\0")[:-1]:
        folder = Path(name).parent
        if site_packages(checkout / folder):
            raise BadInput(
                f"the change adds the virtual environment {folder} to Git. Take it out with "
                f"`git rm -rq --cached {shlex.quote(str(folder))}`, and add it to .gitignore."
            )
