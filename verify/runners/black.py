"""Black."""

from verify.runners.runner import Runner, lints_with_check_flag

RUNNERS = (Runner("black", checks=lints_with_check_flag, kind="lint", needs="--check"),)
