"""Let a build make its output, and nothing else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verify.run.copy.clean_copy import CleanCopy, new_copy, remove
from verify.run.copy.files import copy_files


@contextmanager
def keeping_the_tree(copy: CleanCopy, names: Sequence[str]) -> Iterator[None]:
    """Put back those of the files ``names`` that change meanwhile.

    A build may format the source or regenerate a committed file. The claim is about the tree as
    it is, not as the build would leave it.
    """
    with new_copy(copy.scratch.parent, copy.originals, copy.depth) as spare:
        copy_files(spare, names, copy.root)
        before = {name: _changed_at(copy, name) for name in names}
        yield
        changed = [name for name in names if _changed_at(copy, name) != before[name]]
        for name in changed:
            path = copy.root / name
            if path.parent.resolve() == path.parent:
                remove(path)
        copy_files(copy, changed, spare.root)


def _changed_at(copy: CleanCopy, name: str) -> int | None:
    try:
        return os.lstat(copy.root / name).st_ctime_ns
    except OSError:
        return None
