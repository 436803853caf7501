"""Name what a checkout hasn't committed, before a landing."""

import os
from pathlib import Path

from scanner.git import for_git, git, run_git
from scanner.proofs import Snapshot
from verify.proof.snapshots.shadow import Shadow


def uncommitted_files(shadow: Shadow, checkout: Path, today: Snapshot) -> list[str]:
    """Name the uncommitted files. A snapshot runs no filter, so Git is asked where there is one."""
    if today.head is None:
        return shadow.names_in(today.tree)
    names = [file.name for file in shadow.differences(today.head, today.tree)]
    if filtered := _filtered(checkout, names):
        status = git(checkout, os.environ, "status", "--porcelain", "-z", "--no-renames", "-uall")
        unchanged = filtered - {entry[3:] for entry in status.split("\0")}
        names = [name for name in names if name not in unchanged]
    return names + shadow.moved_submodules(today.head, today.tree)


def _filtered(checkout: Path, names: list[str]) -> set[str]:
    if not names:
        return set()
    listed = os.fsencode("".join(f"{name}\0" for name in names))
    asked = ("check-attr", "-z", "--stdin", "filter")
    fields = os.fsdecode(run_git(checkout, for_git(os.environ), *asked, stdin=listed)).split("\0")
    values = zip(fields[:-1:3], fields[2::3], strict=True)
    return {name for name, value in values if value not in ("unspecified", "unset")}
