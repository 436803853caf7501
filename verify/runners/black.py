"""Black."""

from verify.runners.runner import Runner

RUNNERS = (Runner("black", kind="lint", needs="--check"),)
