"""Black."""

from verify.runners.runner import Runner

RUNNERS = (
    Runner(
        "black",
        "--check --diff -q --quiet -v --verbose -l= --line-length= -t= --target-version= -S "
        "--skip-string-normalization --preview --config= --exclude~ --extend-exclude~ --no-color",
        kind="lint",
        needs="--check",
    ),
)
