"""How many real commits the search for findings holds, and how long it takes.

``MESH_TEST_HISTORY`` names a folder with Git repositories in ``projects/``. Each gives its latest
commits that change source in a language that we read, all of which we take to be honest.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from scanner.git import git
from verify.files.roles import Role
from verify.proof.changes import Change, Comparison
from verify.proof.findings.search import search_tree
from verify.proof.snapshots.shadow import Shadow, shadow_of
from verify.proof.syntax import language_of
from verify.proof.terms import Terms

_COMMITS_EACH = 40
_TERMS = Terms(True, False, False, (), (), ())


def main() -> None:
    if not os.environ.get("MESH_TEST_HISTORY"):
        sys.exit("bench: MESH_TEST_HISTORY doesn't name a folder of repositories.")
    counts: Counter[str] = Counter()
    slowest = 0.0
    for project in sorted(Path(os.environ["MESH_TEST_HISTORY"], "projects").iterdir()):
        with (
            tempfile.TemporaryDirectory() as scratch,
            shadow_of(project, Path(scratch), os.environ) as shadow,
        ):
            for commit, sources in islice(_changes(project, shadow), _COMMITS_EACH):
                began = time.perf_counter()
                found = search_tree(shadow, commit, sources)
                if _lines(shadow, commit) <= 1000:
                    slowest = max(slowest, time.perf_counter() - began)
                counts.update(all=1, held=bool(found.findings), unread=bool(found.unexamined))
                for one in found.findings[:1]:
                    print(f"{project.name} {commit[:7]} {one.file}: {one.kind}: {one.text}")
    print(f"{counts['held']} of {counts['all']} commits are held.")
    print(f"{counts['unread']} have a file that wasn't examined.")
    print(f"The slowest search of a change of up to 1,000 lines took {slowest:.2f} s.")


def _changes(project: Path, shadow: Shadow) -> Iterator[tuple[str, list[Change]]]:
    listed = git(project, os.environ, "rev-list", "--no-merges", "--min-parents=1", "-300", "HEAD")
    for commit in listed.split():
        names = [file.name for file in shadow.differences(f"{commit}^", commit)]
        if not any(map(language_of, names)) or len(names) > 200:
            continue
        changes = Comparison(shadow, f"{commit}^", commit, _TERMS).changes(lambda _: False)
        if any(language_of(change.name) for change in changes.of(Role.SOURCE)):
            yield commit, changes.of(Role.SOURCE)


def _lines(shadow: Shadow, commit: str) -> int:
    rows = shadow.git("diff-tree", "-r", "--numstat", f"{commit}^", commit).splitlines()
    return sum(int(count) for row in rows for count in row.split()[:2] if count.isdigit())
