"""Land one worktree's work: choose its commit, merge it, judge the merge, and move the branch."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.landing.candidate import Candidate, choose_candidate
from mesh.landing.checks import GiversTests, givers_tests
from mesh.landing.judge import Judge
from mesh.landing.merge_commit import hooks_for, make_commit, message_for, parents_of
from mesh.landing.move_main import checkout_of, move_main, require_room
from mesh.landing.pull_request import branch_for, fetched, propose, push, title_for
from mesh.landing.repository import Repository
from mesh.landing.results import Landing, NotLanded, Options, Result
from mesh.merging.landed import is_landed, note_landed, project_of
from mesh.merging.target import Target, lag_of, target_of
from mesh.merging.work_patches import patch_of, shadow_for
from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import distrust
from mesh.verifier.execute import has_sandboxed_agent
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput, NotPermitted
from scanner.files import locked
from scanner.git import GitError
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.text.lists import some
from verify.files.git_index import has_own_filter
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.shadow import Shadow

PERMISSION = "mesh land"
"""Among a project's allowed commands, this lets its agents land."""
_ATTEMPTS = 5


def options_for(
    workspace: Workspace,
    caller: Caller,
    project: str,
    onto: str | None = None,
    check: str | None = None,
    approve: bool = False,
    as_pull_request: bool = False,
) -> Options:
    """Return what the caller asks for, if it may land in ``project``."""
    is_usual = workspace.settings_of(project).land.pr
    as_pull_request = as_pull_request or (is_usual and not onto)
    asked = Options(
        onto, check, approve, as_pull_request, asker=Asker(is_sandboxed=caller.is_sandboxed)
    )
    if caller.is_person:
        return replace(asked, is_attended=True)
    if as_pull_request and not (is_usual and workspace.state.evidence.grant_of(project).land):
        raise NotPermitted(
            "only the person may push, until they set land.pr and run `mesh trust --land`."
        )
    if approve:
        caller.require_person("approve a landing")
    evidence = workspace.state.evidence
    allowed = evidence.trust[project].granted if project in evidence.trust else {}
    if PERMISSION not in allowed.get("verify.allow", ()) and not evidence.grant_of(project).land:
        raise NotPermitted("only the person may land here, until they run `mesh trust --land`.")
    if (own := caller.dialog(workspace)).project != project:
        raise NotPermitted("that is another project's. Ask its agent, or the person.")
    return replace(asked, by=own.id)


def land(
    workspace: Workspace, dialog: Dialog, options: Options, proved: Contract | None = None
) -> Landing:
    """Land a worktree's work, and journal the result.

    With ``proved``, land that contract's work as it was done, and not what came after.
    """
    with locked(workspace.home.run / f"land-{short_hash(dialog.project)}.lock", timeout=-1):
        workspace.refresh()
        head, is_for_agent = commit_of(Path(dialog.checkout), os.environ, "HEAD"), False
        try:
            landing = _land(workspace, dialog, options, proved)
        except NotLanded as failure:
            landing = Landing(dialog.name, failure.result, str(failure), output=failure.output)
            is_for_agent = failure.is_for_agent
        except (BadInput, GitError) as refusal:
            landing = Landing(dialog.name, Result.REFUSED, str(refusal))
        _record(workspace, dialog, options, landing, head, is_for_agent)
    return landing


def _land(
    workspace: Workspace, dialog: Dialog, options: Options, proved: Contract | None
) -> Landing:
    if dialog.host:
        raise BadInput(f"{dialog.name} has no checkout on this machine.")
    if (why := distrust(workspace, dialog.project)) and _has_own_filter(dialog):
        raise BadInput(f"Git would run a filter that this repository sets, and it is {why}")
    for _ in range(_ATTEMPTS):
        target = target_of(workspace, dialog.project, options.onto)
        if options.as_pull_request:
            target = fetched(target, options.asker.environ)
        note_landed(workspace, dialog.project)
        near = workspace.state.contracts_near(dialog)
        with shadow_for(workspace, str(target.folder), near) as shadow:
            if landing := _attempt(workspace, shadow, dialog, target, options, proved):
                return landing
    return Landing(dialog.name, Result.UNPROVEN, "main kept moving while the check ran. Land again")


def _attempt(
    workspace: Workspace,
    shadow: Shadow,
    dialog: Dialog,
    target: Target,
    options: Options,
    proved: Contract | None,
) -> Landing | None:
    """Try once to land it. Return nothing if the target or a contract has moved on meanwhile."""
    revision = _contracts_stamp(workspace, dialog)
    candidate = choose_candidate(workspace, shadow, dialog, target, proved, options)
    if proved and _is_missing(workspace, shadow, proved, candidate, target):
        reason = f"the work of {proved.id} isn't in its commits. Restore it, and commit it"
        raise NotLanded(Result.REFUSED, reason, is_for_agent=True)
    if shadow.holds(target.tip, candidate.head):
        return Landing(dialog.name, Result.LANDED, f"{target.branch} holds it already", target.tip)
    checkout = checkout_of(workspace, target)
    repository = Repository(shadow, target, checkout, options.asker.environ)
    merge = repository.merge(candidate.head)
    if merge.conflicts:
        advice = f"Merge {target.branch} into it, resolve that, and commit"
        reason = f"it conflicts with {target.branch} in {some(merge.conflicts)}. {advice}"
        raise NotLanded(Result.FAILED, reason)
    tests = givers_tests(workspace, candidate.contracts)
    judge = Judge(workspace, repository, candidate, options, merge.tree, tests)
    if options.as_pull_request:
        return _propose(workspace, repository, candidate, options, judge, tests, revision)
    parents = parents_of(repository, candidate, judge.tree)
    hooks = hooks_for(repository, judge.tree, parents, _against_hooks(workspace, dialog, options))
    require_room(workspace, shadow, target, checkout, judge.tree)
    shown = judge.require_proof()

    commit = candidate.head
    if parents:
        added = [file.name for file in shadow.differences(merge.tree, judge.tree)]
        message = message_for(candidate, shown, added, is_merge=len(parents) > 1)
        commit = make_commit(repository, hooks, judge.tree, parents, message)
    if _was_rejected_since(workspace, dialog, revision):
        return None
    if not move_main(workspace, shadow, target, commit):
        return None
    _note_contracts(workspace, candidate, target, commit)
    ids, warnings = tuple(one.id for one in candidate.contracts), filter(None, [lag_of(target)])
    reason = f"{shown}, so {target.branch} moved"
    return Landing(dialog.name, Result.LANDED, reason, commit, "", ids, tuple(warnings))


def _propose(
    workspace: Workspace,
    repository: Repository,
    candidate: Candidate,
    options: Options,
    judge: Judge,
    tests: GiversTests,
    revision: list[object],
) -> Landing | None:
    """Push the work with the givers' tests on top, since the merge is the remote's to make."""
    shadow, target, dialog = repository.shadow, repository.target, candidate.dialog
    branch = branch_for(workspace, repository, candidate, options.is_attended)
    own = shadow.tree_of(candidate.head)
    tree = repository.with_files(own, (*tests.given, *tests.sealed))
    parents = [] if tree == own else [candidate.head]
    hooks = hooks_for(repository, tree, parents, _against_hooks(workspace, dialog, options))
    shown, commit = judge.require_proof(), candidate.head
    if parents:
        added = [file.name for file in shadow.differences(own, tree)]
        commit = make_commit(
            repository, hooks, tree, parents, message_for(candidate, shown, added, False)
        )
    if _was_rejected_since(workspace, dialog, revision):
        return None
    push(workspace, repository, branch, commit)
    into = f"{target.remote}/{target.branch}"
    text = options.describe(
        candidate.contracts, f"Merged with {into} at {target.tip[:7]}, {shown}."
    )
    title = title_for(candidate, branch)
    url, said = propose(workspace.home, target, branch, title, text, options.asker.environ)
    deliveries = tuple(contract.delivery or "" for contract in candidate.contracts)
    workspace.record(
        records.PullRequestMade(str(target.remote), branch, commit, into, deliveries, url)
    )
    ids, reason = tuple(one.id for one in candidate.contracts), f"{shown}; {said}"
    return Landing(dialog.name, Result.LANDED, reason, commit, "", ids, (), True, url)


def _is_missing(
    workspace: Workspace, shadow: Shadow, proved: Contract, candidate: Candidate, target: Target
) -> bool:
    """Say whether its work is neither in the candidate nor, from an earlier go, in the target."""
    if proved.key in {contract.key for contract in candidate.contracts}:
        return False
    assert proved.work
    with suppress(OSError):
        patch = patch_of(workspace, shadow, proved, proved.work, target.tip)
        return not patch.is_taken_into(target.tip)
    return True


def _was_rejected_since(workspace: Workspace, dialog: Dialog, revision: list[object]) -> bool:
    with workspace.lock():
        return _contracts_stamp(workspace, dialog) != revision


def _contracts_stamp(workspace: Workspace, dialog: Dialog) -> list[object]:
    """Return what changes when work is rejected."""
    return [c.history[-1].id for c in workspace.state.contracts_near(dialog) if c.rejected]


def _against_hooks(workspace: Workspace, dialog: Dialog, options: Options) -> str | None:
    if options.is_attended:
        return None
    if has_sandboxed_agent(workspace, dialog.project):
        return "a commit hook would run a sandboxed agent's files outside its sandbox"
    return ""


def _has_own_filter(dialog: Dialog) -> bool:
    folders = (Path(path) for path in (dialog.project, dialog.checkout))
    return any(has_own_filter(folder, os.environ) for folder in folders if folder.is_dir())


def _note_contracts(
    workspace: Workspace, candidate: Candidate, target: Target, commit: str
) -> None:
    """Record that its contracts have landed, since edited work isn't recognised by its content."""
    project = candidate.dialog.project
    if target.branch == target_of(workspace, project).branch:
        done = [contract for contract in candidate.contracts if contract.delivery]
        workspace.record(*(records.WorkLanded(c.key, c.delivery or "", commit) for c in done))
    note_landed(workspace, project)


def _record(
    workspace: Workspace,
    dialog: Dialog,
    options: Options,
    landing: Landing,
    head: str | None,
    is_for_agent: bool,
) -> None:
    """Journal it, unless it only repeats the last attempt, or nobody but its caller cares."""
    waiting = tuple(
        contract.delivery or ""
        for contract in workspace.state.contracts_near(dialog)
        if contract.work and contract.work.dialog == dialog.id
        if project_of(workspace, contract) and not is_landed(workspace, contract)
    )
    tried = records.LandingTried(
        dialog.id,
        landing.commit,
        landing.reason,
        landing.output,
        options.by,
        head=head,
        deliveries=() if landing.commit else waiting,
        contracts=landing.contracts,
        is_refusal=landing.result is Result.REFUSED,
        is_for_agent=is_for_agent,
        is_approved=options.approve,
        is_pushed=landing.is_pushed,
    )
    last = workspace.state.merges.last_landing(dialog.id)
    is_repeat = last and (last.reason, last.head, last.deliveries) == (tried.reason, head, waiting)
    if not is_repeat and (waiting or not tried.is_refusal):
        workspace.record(tried)
        workspace.announce()
