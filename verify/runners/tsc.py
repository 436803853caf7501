"""The TypeScript compiler."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "tsc",
        kind="types",
        aliases="vue-tsc",
        advice="If tsconfig.json only holds references, use `tsc -b`",
        settings="tsconfig*.json jsconfig.json",
    ),
)
