"""Name several things in a sentence."""

from collections.abc import Sequence


def some(names: Sequence[str]) -> str:
    """Name the first few of ``names`` in a sentence."""
    if len(names) > 3:
        return f"{', '.join(names[:3])} and {len(names) - 3} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
