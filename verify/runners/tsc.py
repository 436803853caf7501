"""The TypeScript compiler."""

from collections.abc import Sequence

from verify.runners.runner import Runner
from verify.runners.tasks import Kinds


def checks(arguments: Sequence[str]) -> Kinds:
    return ("types",) if "--noEmit" in arguments else ("types", "build")


RUNNERS = (
    Runner(
        "tsc",
        checks=checks,
        kind="types",
        aliases="vue-tsc",
        advice="If tsconfig.json only holds references, use `tsc -b`",
        settings="tsconfig*.json jsconfig.json",
    ),
)
