"""Make the commit that lands, following the repository's merge.ff, hooks and signing."""

from collections.abc import Sequence
from contextlib import suppress

from mesh.briefing.proof_words import proof_of
from mesh.landing.candidate import Candidate
from mesh.landing.commit_hooks import CommitHooks
from mesh.landing.repository import Repository
from mesh.landing.results import NotLanded, Result
from scanner.contracts.model import Contract
from scanner.errors import BadInput
from scanner.git import GitError
from scanner.text.quote import one_line
from scanner.text.secrets import mask
from verify.proof.snapshots.shadow import OUR_IDENTITY


def parents_of(repository: Repository, candidate: Candidate, tree: str) -> list[str]:
    """Return the parents of the commit to make. With none, the work's own commit lands."""
    shadow, target, head = repository.shadow, repository.target, candidate.head
    can_fast_forward, policy = shadow.holds(head, target.tip), repository.fast_forwards()
    if repository.setting("merge.verifySignatures") == "true":
        try:
            repository.git("verify-commit", head)
        except GitError:
            raise BadInput(f"merge.verifySignatures is set, and {head[:7]} isn't signed.") from None
    if policy == "only" and not can_fast_forward:
        reason = (
            f"merge.ff is `only`, and {target.branch} has moved. Rebase it onto {target.branch}"
        )
        raise NotLanded(Result.FAILED, reason)
    if can_fast_forward and policy != "false" and tree == shadow.tree_of(head):
        return []
    return [head] if policy == "only" else [target.tip, head]


def hooks_for(
    repository: Repository, tree: str, parents: Sequence[str], why_not: str | None
) -> CommitHooks:
    """Return the commit hooks, if it is safe to run them outside the sandbox.

    ``why_not`` is None only where the person is watching.
    """
    hooks = CommitHooks(repository, is_merge=len(parents) > 1)
    if why_not is None or not (parents and hooks.names):
        return hooks
    names = [file.name for file in repository.shadow.differences(repository.target.tip, tree)]
    if changed := hooks.changed_by(names):
        why_not = f"the work changes {changed}, which a commit hook would run"
    if why_not:
        raise BadInput(f"{why_not}. Only the person may land it.")
    return hooks


def make_commit(
    repository: Repository, hooks: CommitHooks, tree: str, parents: Sequence[str], message: str
) -> str:
    repository.take_in(tree, parents)
    message = hooks.run(tree, parents, message)
    signs = repository.setting("commit.gpgsign") == "true"
    options = [word for parent in parents for word in ("-p", parent)] + ["-S"] * signs
    text = message.encode(errors="replace")
    try:
        return repository.git(
            "commit-tree", tree, *options, stdin=text, cwd=None, **_identity(repository)
        )
    except GitError as error:
        what = "commit.gpgsign is set, and signing failed" if signs else "Git can't commit"
        raise BadInput(f"{what}: {error.cause}") from None


def message_for(candidate: Candidate, checked: str, added: Sequence[str], is_merge: bool) -> str:
    name = f"branch '{candidate.branch}'" if candidate.branch else candidate.dialog.name
    subject = f"Merge {name}" if is_merge else f"Add the giver's tests for {name}"
    if candidate.contracts and is_merge:
        subject += f": {one_line(candidate.contracts[-1].deliverable, 60)}"
    paragraphs = [subject, *map(_paragraph_on, candidate.contracts)]
    paragraphs += [f"The giver's tests are added here: {', '.join(added)}"] if added else []
    return mask("\n\n".join([*paragraphs, f"Landed since {checked}."])) + "\n"


def _paragraph_on(contract: Contract) -> str:
    proof = f"{contract.strength}, {proof_of(contract)}" if contract.strength else "none"
    if not contract.check:
        proof = "none, it was done on its word"
    return f"Request {contract.id}: {one_line(contract.deliverable, 600)}\nProof: {proof}"


def _identity(repository: Repository) -> dict[str, str]:
    with suppress(GitError):
        repository.git("var", "GIT_COMMITTER_IDENT")
        return {}
    return OUR_IDENTITY
