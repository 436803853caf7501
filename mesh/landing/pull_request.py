"""Push proved work to a branch of the remote, and open or update its pull request with `gh`."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mesh.landing.candidate import Candidate
from mesh.landing.repository import Repository
from mesh.merging.target import Target
from mesh.runtime.home import Home
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.git import GitError, run_git
from scanner.hashing import short_hash
from scanner.text.quote import one_line
from scanner.text.secrets import mask

_SECONDS = 300


def fetched(target: Target, environ: Mapping[str, str]) -> Target:
    """Return the remote's branch of that name, as it is now."""

    def git(*words: str) -> str:
        output = run_git(target.folder, environ, *words, seconds=_SECONDS, as_configured=True)
        return output.decode(errors="replace").strip()

    remote = git("config", "--default=origin", f"branch.{target.branch}.remote")
    tracking = f"refs/remotes/{remote}/{target.branch}"
    try:
        git("fetch", "--quiet", "--", remote, f"+refs/heads/{target.branch}:{tracking}")
    except GitError as error:
        raise BadInput(f"can't fetch {target.branch} from {remote}: {mask(error.cause)}") from None
    return replace(target, tip=git("rev-parse", tracking), remote=remote)


def branch_for(
    workspace: Workspace, repository: Repository, candidate: Candidate, is_attended: bool
) -> str:
    """Name the remote's branch. Only the person pushes to one that we didn't make."""
    target, remote = repository.target, str(repository.target.remote)
    own = candidate.branch or f"mesh/{candidate.head[:7]}"
    if own == target.branch:
        raise BadInput(
            f"the work is on {own} itself, and a pull request needs a branch of its own."
        )
    if is_attended or (remote, own) in workspace.state.merges.pushed:
        return own
    is_taken = repository.git("ls-remote", "--", remote, f"refs/heads/{own}")
    return f"mesh/{own}" if is_taken else own


def push(workspace: Workspace, repository: Repository, branch: str, commit: str) -> None:
    """Push ``commit``, over no other commit than the one that we pushed there last."""
    remote, ref = str(repository.target.remote), f"refs/heads/{branch}"
    ours = workspace.state.merges.pushed.get((remote, branch))
    is_still_ours = ours and repository.git("ls-remote", "--", remote, ref).startswith(ours)
    lease = [f"--force-with-lease={ref}:{ours}"] if is_still_ours else []
    try:
        repository.git(
            "push", "--porcelain", "--no-follow-tags", *lease, "--", remote, f"{commit}:{ref}"
        )
    except GitError as error:
        if re.search(rb"\[rejected\]", error.output):
            raise BadInput(
                f"{remote}/{branch} has commits of someone else's. Merge them first."
            ) from None
        said = error.output.decode(errors="replace").partition("[remote rejected]")[2]
        raise BadInput(f"{remote} refuses the push: {one_line(said or error.cause, 300)}") from None


def propose(
    home: Home, target: Target, branch: str, title: str, text: str, environ: Mapping[str, str]
) -> tuple[str | None, str]:
    """Open or update its pull request. Return its address, if any, and what was done or is left."""
    file = home.root / "pull-requests" / f"{short_hash(str(target.folder), branch)}.md"
    write_atomically(file, text)
    left = f"Open a pull request from {branch} into {target.branch}. Its text is in {file}"
    if not shutil.which("gh", path=environ.get("PATH")):
        return None, f"`gh` isn't installed. {left}"
    try:
        return _open_or_update(target, branch, title, file, environ)
    except (OSError, ValueError, LookupError, subprocess.TimeoutExpired) as error:
        return None, f"`gh` failed: {one_line(str(error), 300)}. {left}"


def title_for(candidate: Candidate, branch: str) -> str:
    """Return a title that mentions nobody and closes no issue, since a title can't be quoted."""
    contracts = candidate.contracts
    title = one_line(contracts[0].deliverable, 100) if contracts else branch
    more = f", and {len(contracts) - 1} more" if len(contracts) > 1 else ""
    return re.sub(r"([@#]|://|\bGH-)(?=\w)", r"\1 ", title) + more


def _open_or_update(
    target: Target, branch: str, title: str, file: Path, environ: Mapping[str, str]
) -> tuple[str, str]:
    def gh(*words: str) -> str:
        done = subprocess.run(
            ["gh", "pr", *words],
            cwd=target.folder,
            env={**environ, "GH_PROMPT_DISABLED": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
        if done.returncode:
            raise OSError(done.stderr)
        return done.stdout

    branches = (f"--head={branch}", f"--base={target.branch}")
    listed = json.loads(
        gh("list", *branches, "--state=open", "--json=number,url,isCrossRepository")
    )
    # A stranger's fork may have a branch of the same name.
    if own := next((one for one in listed if not one.get("isCrossRepository")), None):
        gh("edit", str(own["number"]), f"--body-file={file}")
        return own["url"], f"updated {own['url']}"
    url = gh("create", *branches, f"--title={title}", f"--body-file={file}").split()[-1]
    return url, f"opened {url}"
