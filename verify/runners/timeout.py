"""``timeout``, round another check."""

from collections.abc import Sequence

from verify.runners.runner import Inner, Runner, always

EXPIRED = 124
"""Its exit status when the time ran out."""


def _runs(timeout: Runner, arguments: Sequence[str]) -> Inner:
    return Inner(command=timeout.after_flags(arguments)[1:])


RUNNERS = (
    Runner(
        "timeout",
        starts_command=always,
        aliases="gtimeout",
        takes_value="-k --kill-after -s --signal",
        unwrap=_runs,
    ),
)
