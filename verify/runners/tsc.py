"""The TypeScript compiler."""

from verify.runners import node
from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "tsc",
        "--noEmit -p= --project= -b --build --strict --pretty? --skipLibCheck --incremental? "
        "--force",
        kind="types",
        aliases="vue-tsc",
        variables=node.VARIABLES,
        advice="If tsconfig.json only holds references, use `tsc -b`",
        settings="tsconfig*.json jsconfig.json",
    ),
)
